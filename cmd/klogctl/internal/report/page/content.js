// What a panel says.

/** @param {Item} item */
function itemContent({ facts, why, lines }) {
  const content = [element("p", "muted", facts)];
  if (why) content.push(...whyContent(why), element("h3", "", "What the leader logged"));
  return [...content, quotedLines(lines ?? [])];
}

/** @param {Why} why */
function whyContent({ summary, advice, fetch, evidenceTitle, evidence }) {
  const answer = element("dl", "answer");
  if (advice) answer.append(element("dt", "", "Check next"), element("dd", "", advice));
  if (fetch) answer.append(element("dt", "", "Fetch the logs"), element("dd", "", ...fetch.map((command) => element("code", "command", command))));
  const proof = evidence ? [element("h3", "", evidenceTitle), quotedLines(evidence)] : [];
  return [element("p", "sentence", summary), answer, ...proof];
}

/** @param {Quote[]} quotes */
function quotedLines(quotes) {
  const list = element("div", "lines");
  for (const { line, similar, other } of quotes) {
    const leftOut = [similar && count(similar, "similar line"), other && count(other, similar ? "other line" : "line")].filter(Boolean);
    if (leftOut.length > 0) list.append(element("p", "left-out", `⋯ ${leftOut.join(" and ")} left out`));
    list.append(element("span", "place", data.lines[line].place), element("code", "", data.lines[line].text));
  }
  return list;
}

/** @param {Mark[]} marks Merged marks, to choose one from. */
function listContent(marks) {
  const list = element("ul", "members");
  const more = inBatches(marks, list, (mark) => {
    const { title, facts } = data.items[mark.item];
    const button = element("button", "", title, " ", element("span", "muted", facts));
    button.addEventListener("click", () => openItem(mark.item));
    return element("li", "", button);
  });
  return [list, more];
}
