// Figure 5 asks for a gradient one step before it shows it. Next goes on whether or not the reader has answered.
import { computed, signal } from "@preact/signals";
import type { ComponentChildren, TargetedSubmitEvent, VNode } from "preact";
import { button, textField, toggle } from "../ui/controls.js";
import { number, readNumber, signed } from "../ui/format.js";
import { say } from "../ui/page.js";
import { box, problem } from "../ui/results.js";
import { type Question, questionAbout } from "./questions.js";
import { forward, step, tour } from "./tour.js";
import { trace } from "./trace.js";
import { SIGNS, verdictOn } from "./verdict.js";

/** What the reader has typed or chosen. It is judged when its step is shown, however the reader gets there. */
interface Guess {
  question: Question;
  /** Empty if the question was skipped. */
  text: string;
  /** Whether Check has found that it is no number. */
  isRefused?: boolean;
}

const isOn = signal(true);
const guess = signal<Guess>();

/** The question about each step, if it has one. An edit makes new questions, so a guess belongs to one example. */
const questions = computed(() =>
  tour.value.map((stop, i) => (i < forward.value.length ? undefined : questionAbout(trace.value, stop))),
);
/** The question about the next step. */
const asked = computed(() => (isOn.value ? questions.value[step.value + 1] : undefined));

function sentence(part: "ask" | "why", { key, values, answer }: Question): ComponentChildren {
  const numbers = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, number(value)]));
  return say(`${part} ${key}`, { ...numbers, answer: <b>{number(answer, signed(3))}</b> });
}

function answerButton(label: string, question: Question, text: string): VNode {
  return button(label, () => {
    guess.value = { question, text };
    step.value++;
  });
}

function askForNumber(question: Question, text: string): VNode {
  const check = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    if (Number.isNaN(readNumber(text))) guess.value = { question, text, isRefused: true };
    else step.value++;
  };
  return (
    <form class="controls" onSubmit={check}>
      {textField("Your guess", { value: text }, (typed) => (guess.value = { question, text: typed }))}
      <button type="submit">Check</button>
    </form>
  );
}

/** A question that appears below the window's edge would be passed by unseen. */
function bringIntoView(question: HTMLElement | null): void {
  question?.scrollIntoView({ block: "nearest" });
}

function ask(question: Question): VNode {
  const own = guess.value?.question === question ? guess.value : undefined;
  const signs = Object.keys(SIGNS).map((sign) => answerButton(sign, question, sign));
  const inputs = question.wants === "sign" ? signs : askForNumber(question, own?.text ?? "");
  return (
    <fieldset class="question" key={question.key} ref={bringIntoView}>
      <legend>Predict the next step</legend>
      <p>{sentence("ask", question)}</p>
      {box("controls", inputs, answerButton("Skip", question, ""))}
      {problem(own?.isRefused && "Type a number, such as 0.5, or skip the question.")}
    </fieldset>
  );
}

function outcome({ question, text }: Guess): ComponentChildren {
  return [text.trim() && <b>{verdictOn(text.trim(), question.answer)} </b>, sentence("why", question)];
}

/** The outcome of the question about this step, and the question about the next. */
export function Predictions(): ComponentChildren {
  const isAnswered = guess.value?.question === questions.value[step.value];
  return [
    <p class="outcome" aria-live="polite">
      {isAnswered && guess.value && outcome(guess.value)}
    </p>,
    box("predictions", asked.value && ask(asked.value), toggle("Ask me to predict", isOn)),
  ];
}

/** The figures below show the gradients of the scores, so they wait while figure 5 asks for one. */
export function unlessAsked(content: ComponentChildren): ComponentChildren {
  const isAboutScores = asked.value && tour.value[step.value + 1].inputs.length === 0;
  if (!isAboutScores) return content;
  const stop = button("Stop asking, and show it", () => (isOn.value = false));
  return box("empty", <p>This would give away the answer to figure 5’s question.</p>, stop);
}
