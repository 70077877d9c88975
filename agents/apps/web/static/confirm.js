// A question before a costly move. The browser's own box would freeze the page, and its clock.
import { get } from "./board.js";

export function confirmed(question, yes) {
  const box = get("confirm");
  get("question").textContent = question;
  get("yes").textContent = yes;
  box.returnValue = "";
  box.showModal();
  return new Promise((resolve) => (box.onclose = () => resolve(box.returnValue === "yes")));
}

export const dropQuestion = () => get("confirm").close("");
