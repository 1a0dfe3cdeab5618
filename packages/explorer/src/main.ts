// Fills page.html. Each part's file draws its own figures.
import "./parts/paths.js";
import "./parts/forward.js";
import "./parts/overflow.js";
import "./parts/logsumexp.js";
import "./parts/backward.js";
import "./parts/nudge.js";
import "./parts/entropy.js";
import "./parts/learning.js";
import "./parts/bias.js";
import "./network/training.js";
import "./network/reach.js";
import "./network/tagging.js";
import { followLink, linkProblem, linkToEdits } from "./example/link.js";
import { acceptDrops } from "./network/files.js";
import { showUntrained } from "./network/session.js";
import { button } from "./ui/controls.js";
import { keepFocusNearby, revealFocus, setUpNavigation } from "./ui/navigation.js";
import { draw, element } from "./ui/page.js";

followLink();
const dismiss = (): string => (linkProblem.value = "");
draw("link-problem", () => linkProblem.value && [linkProblem.value, button("Dismiss", dismiss)]);
setUpNavigation(linkToEdits);
revealFocus();
keepFocusNearby();
acceptDrops(element("#training"));
showUntrained();
