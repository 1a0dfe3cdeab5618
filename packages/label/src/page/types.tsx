// The types: a button for each, a field that adds one, and the view in which they are renamed.
import { count } from "@backtag/explorer/ui/format";
import { box } from "@backtag/explorer/ui/results";
import type { TargetedSubmitEvent, VNode } from "preact";
import { chooseType, markSelection, renameType } from "./actions.js";
import { keyButton, keyCap, TYPE_KEYS } from "./keys.js";
import { selection } from "./selection.js";
import { draft, focusView, types } from "./session.js";
import { colourOf } from "./text.js";

/** Stops the browser from submitting a form, and returns the form's field. */
function submitted(event: TargetedSubmitEvent<HTMLFormElement>): HTMLInputElement {
  event.preventDefault();
  return event.currentTarget.elements[0] as HTMLInputElement;
}

export function TypeField(): VNode {
  const submit = async (field: HTMLInputElement): Promise<void> => {
    if (!field.value.trim() || !(await chooseType(field.value.trim()))) return;
    field.value = "";
    if (draft.value) focusView();
  };
  return (
    <form class="controls" onSubmit={(event) => submit(submitted(event))}>
      <label class="field">
        <span>
          {draft.value ? "Type by name" : "New type"} {draft.value && keyCap("t")}
        </span>
        <input
          id="type-name"
          type="text"
          dir="auto"
          aria-keyshortcuts={draft.value ? "t" : undefined}
          list="type-names"
          autocomplete="off"
          spellcheck={false}
        />
      </label>
      <datalist id="type-names">{draft.value && types.value.map(({ name }) => <option value={name} />)}</datalist>
      <button type="submit">{selection.value ? "Mark" : "Add"}</button>
    </form>
  );
}

export function TypeButtons(): VNode {
  if (types.value.length === 0) {
    return <p class="hint">There are no types yet. Select some words, and name their type below, such as PERSON.</p>;
  }
  const buttons = types.value.map(({ name }, i) =>
    keyButton(<bdi>{name}</bdi>, TYPE_KEYS[i] ?? "", () => markSelection(name), {
      class: "type",
      style: colourOf(name),
    }),
  );
  return (
    <fieldset class="controls" aria-label="Mark the selection as">
      {buttons}
    </fieldset>
  );
}

export function TypesView(): VNode {
  const rename = async (from: string, field: HTMLInputElement): Promise<void> => {
    if (field.value.trim() !== from) await renameType(from, field.value.trim());
  };
  const rows = types.value.map(({ name, count: entities }, i) => (
    <li key={i}>
      <form class="controls" onSubmit={(event) => rename(name, submitted(event))}>
        <label class="field">
          <kbd class="type" style={colourOf(name)}>
            {TYPE_KEYS[i] ?? " "}
          </kbd>
          <input type="text" dir="auto" defaultValue={name} aria-label={`Name of ${name}`} required />
        </label>
        <span class="hint tally">{`${count(entities)} saved`}</span>
        <button type="submit" aria-label={`Rename ${name}`}>
          Rename
        </button>
      </form>
    </li>
  ));
  return box(
    "view",
    <h1 tabIndex={-1}>Types</h1>,
    <p class="hint">A new name replaces the old name in every saved answer.</p>,
    <TypeField />,
    <ul class="rows">{rows}</ul>,
  );
}
