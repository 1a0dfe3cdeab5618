// Runs a whole layer as one node of the graph. Its inputs are the table, and then the three weights of each direction.
import { accelerate, fused } from "@backtag/autograd/fast";
import { isRecorded } from "@backtag/autograd/internal";
import type { CellWeights } from "../cell.js";
import { runLayer } from "../layer.js";
import { fastLstm } from "./forward.js";

accelerate(runLayer, (layer) => {
  const inputs = [layer.table, ...layer.directions.flat()];
  return fused("lstm", inputs, fastLstm(layer, isRecorded(inputs)), ([table, ...weights]) => {
    const directions = layer.directions.map((_, i) => weights.slice(3 * i, 3 * i + 3) as CellWeights);
    return runLayer.plain({ ...layer, table, directions });
  });
});

// For the `fast/` folders of the other packages.
export { keptShares, type Shares } from "./project.js";
