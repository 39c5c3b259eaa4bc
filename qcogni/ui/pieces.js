export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector("section");
  // Unchanged HTML stays in place, so that what the user has opened stays open.
  if (root.shown !== data.html) {
    root.innerHTML = root.shown = data.html;
    root.now = undefined;
  }
  const pick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (picked) setTriggerValue("pick", Number(picked.dataset.pick));
  };
  root.onclick = (event) => {
    const run = event.target.closest("summary")?.parentElement;
    if (!run?.open) pick(event); // a click that closes a run leaves the taxi where it is
  };
  root.onkeydown = (event) => event.key === "Enter" && !event.target.matches("summary") && pick(event);

  if (root.now === data.now) return;
  root.now = data.now;
  root.querySelector(".now")?.classList.remove("now");
  const row = root.querySelector(`:not(summary)[data-pick="${data.now}"]`);
  row?.classList.add("now");
  const run = row?.closest("details");
  if (root.opened && root.opened !== run) root.opened.open = false;
  if (root.opened !== run) root.opened = run?.open ? null : run;
  if (run) run.open = true;
  const list = row?.closest(".itinerary");
  list?.scrollTo({ top: row.offsetTop - (list.clientHeight - row.offsetHeight) / 2, behavior: "smooth" });
}
