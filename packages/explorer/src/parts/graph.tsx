// Draws the graph of the three-word loss: a card for each node, with its value above its gradient.
import { clsx } from "clsx";
import type { VNode } from "preact";
import { type Format, fixed, number, signed } from "../ui/format.js";
import { shade } from "../ui/grid.js";
import { span } from "../ui/results.js";
import type { Stop } from "./trace.js";

const COLUMN = 156;
const ROW = 134;
const LINE = 18;
const [WIDTH, HEIGHT] = [5 * COLUMN + 130, 3 * ROW - 22];

/** Large scores give up decimals, so that they fit a card. */
const fourDigits: Format = (value) => fixed(4 - Math.trunc(Math.abs(value)).toString().length)(value);

/** The two halves of a card. */
type Half = "value" | "gradient";

/** Where the two passes have got to. */
export interface Moment {
  stop: Stop;
  isBackward: boolean;
  isKnown(half: Half, stop: Stop): boolean;
}

/** A card's centre, and half its width and height. */
interface Card {
  x: number;
  y: number;
  dx: number;
  dy: number;
}

function cardOf(stop: Stop): Card {
  const { label, t } = stop;
  const [column, row] = {
    emissions: [1, 0],
    "gold score": [5, 0],
    obs: [Math.max(0, 2 * t - 1), 1],
    transitions: [2, 1],
    loss: [5, 1],
    previous: [2 * t, 2],
    scores: [2 * t - 1, 2],
    "log Z": [5, 2],
  }[label];
  const rows = stop.table().values;
  return { x: 65 + column * COLUMN, y: 55 + row * ROW, dx: rows[0].length > 2 ? 86 : 63, dy: 16 + rows.length * LINE };
}

/** A curve from the edge of one card to the edge of another. */
function curve(a: Card, b: Card): string {
  if (a.y === b.y) return `M${a.x + a.dx} ${a.y}H${b.x - b.dx}`;
  const [down, right] = [Math.sign(b.y - a.y), Math.sign(b.x - a.x)];
  if (right === 0) return `M${a.x} ${a.y + down * a.dy}V${b.y - down * b.dy}`;
  if (down < 0) return `M${a.x} ${a.y - a.dy}Q${a.x} ${b.y + 18} ${a.x + 120} ${b.y + 18}H${b.x - b.dx}`;
  const [x, y] = [b.x, b.y - b.dy];
  // Neighbours are joined corner to corner. A longer way leaves by the side and comes down from above.
  const isNeighbour = Math.abs(b.x - a.x) === COLUMN && b.dy > 16 + LINE;
  if (isNeighbour) return `M${a.x + right * (a.dx - 4)} ${a.y + a.dy}L${x - right * (b.dx - 16)} ${y}`;
  return `M${a.x + right * a.dx} ${a.y + 30}Q${x} ${a.y + 30} ${x} ${y}`;
}

/** The graph as it stands at one moment. */
export function drawGraph(stops: Stop[], now: Moment, onPick: (stop: Stop) => void): VNode {
  const arrows = stops.flatMap((stop) =>
    stop.inputs.map((input) => {
      const back = now.isKnown("gradient", input);
      const current = now.stop === (now.isBackward ? input : stop);
      const head = `url(#${back ? "gradient" : "value"}-head)`;
      const marker = back ? { "marker-start": head } : { "marker-end": head };
      return <path d={curve(cardOf(input), cardOf(stop))} class={clsx({ back, current })} {...marker} />;
    }),
  );

  const cards = stops.map((stop) => {
    const { x, y, dx, dy } = cardOf(stop);
    const look = clsx("card", { current: stop === now.stop, waiting: !now.isKnown("value", stop) });
    const style = `left: ${x - dx}px; top: ${y - dy}px; width: ${2 * dx}px; height: ${2 * dy}px`;
    const key = stop.word ? `${stop.label} ${stop.t + 1}` : stop.label;
    return (
      <button type="button" class={look} style={style} data-key={key} onClick={() => onPick(stop)}>
        <b>{stop.label}</b> <small>{stop.word}</small>
        {half(stop, "value", fourDigits, now)}
        {half(stop, "gradient", signed(3), now)}
      </button>
    );
  });
  return (
    <div class="graph" style={`width: ${WIDTH}px; height: ${HEIGHT}px`}>
      <svg aria-hidden="true">{arrows}</svg>
      {cards}
    </div>
  );
}

/** Half of a card. It has dots until its numbers are known. */
function half(stop: Stop, kind: Half, format: Format, { isKnown }: Moment): VNode {
  const rows = stop.table(kind, stop[kind]).values;
  const entry = (value: number): VNode =>
    isKnown(kind, stop) ? span("", kind === "gradient" ? shade(value, 1) : "", number(value, format)) : <span>·</span>;
  return span(kind, `--columns: ${rows[0].length}`, rows.flat().map(entry));
}
