// Fills the figures of page.html.

import { parseCorpus } from "@backtag/ner";
import { FIVE_WORDS, THREE_WORDS } from "./example/example.js";
import { followLink, linkTo } from "./example/link.js";
import { Store } from "./example/store.js";
import { showReach } from "./network/reach.js";
import { Session } from "./network/session.js";
import { showTagging } from "./network/tagging.js";
import { showTraining } from "./network/training.js";
import { showBackward } from "./parts/backward.js";
import { showLabelBias } from "./parts/bias.js";
import { showForward } from "./parts/forward.js";
import { showLearning } from "./parts/learning.js";
import { showLogsumexp } from "./parts/logsumexp.js";
import { showNudge } from "./parts/nudge.js";
import { showPaths } from "./parts/paths.js";
import { byId } from "./ui/dom.js";
import { setUpNavigation } from "./ui/navigation.js";

/** The text of examples/data/english.conll, which the build puts here. */
declare const SAMPLE_CORPUS: string;

const stores = { five: new Store(FIVE_WORDS), three: new Store(THREE_WORDS) };
followLink(stores, (message) => {
  byId("link-problem").textContent = message;
});
setUpNavigation(() => linkTo(stores));

showPaths(stores.five);
showForward(stores.three);
showLogsumexp();
showBackward(stores.three);
showNudge(stores.three);
showLearning(stores.five);
showLabelBias();

const session = new Session({ name: "the sample", ...parseCorpus(SAMPLE_CORPUS) });
showTraining(session);
showReach(session);
showTagging(session);
session.prepare();
