// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Sorting, searching and the choice of theme. Names are only ever read and written as text.
"use strict";

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement[]}
 */
function all(selector, root = document) {
	return Array.from(root.querySelectorAll(selector));
}

/**
 * Calls `act` on a click, and on Enter.
 * @param {HTMLElement} element
 * @param {() => void} act
 * @returns {void}
 */
function onPress(element, act) {
	element.addEventListener("click", act);
	element.addEventListener("keydown", (event) => {
		if (event.key === "Enter") act();
	});
}

/**
 * Numbers start with the largest and names with A. Absent values come last either way.
 * @param {HTMLTableCellElement} title
 * @returns {void}
 */
function sortBy(title) {
	const table = title.closest("table");
	const isNumber = title.classList.contains("n");
	const before = title.getAttribute("aria-sort");
	const descends = before ? before === "ascending" : isNumber;
	const entries = Array.from(table.tBodies[0].rows, (row) => {
		const text = row.cells[title.cellIndex].textContent;

		return { row, isAbsent: text === "-", key: isNumber ? parseFloat(text) : text };
	});

	entries.sort((a, b) => {
		const order = Number(a.key > b.key) - Number(a.key < b.key);

		return Number(a.isAbsent) - Number(b.isAbsent) || (descends ? -order : order);
	});
	for (const other of all("th", table)) other.removeAttribute("aria-sort");
	title.setAttribute("aria-sort", descends ? "descending" : "ascending");
	table.tBodies[0].append(...entries.map((entry) => entry.row));
}

/**
 * @param {Element} element
 * @param {string} wanted in lower case
 * @returns {boolean}
 */
function holds(element, wanted) {
	return element.textContent.toLowerCase().includes(wanted);
}

/**
 * Fades all but the nodes that match and their neighbours.
 * @param {string} wanted
 * @returns {void}
 */
function searchGraph(wanted) {
	const nodes = all(".node");
	const matching = nodes.filter((node) => holds(node.querySelector("title"), wanted));
	const chosen = new Set(matching.map((node) => node.dataset.node));
	const near = new Set(chosen);

	for (const link of all(".link")) {
		const touches = chosen.has(link.dataset.from) || chosen.has(link.dataset.to);

		link.classList.toggle("faded", !touches);
		if (touches) near.add(link.dataset.from).add(link.dataset.to);
	}
	for (const node of nodes) {
		node.classList.toggle("faded", !near.has(node.dataset.node));
		node.classList.toggle("chosen", wanted !== "" && chosen.has(node.dataset.node));
	}
}

/**
 * @param {HTMLElement} table
 * @param {string} wanted
 * @returns {void}
 */
function searchTable(table, wanted) {
	const rows = all("tbody tr", table);
	const count = table.querySelector("h3 output") ??
		table.querySelector("h3").appendChild(document.createElement("output"));

	for (const row of rows) row.hidden = !Array.from(row.children).some((cell) => holds(cell, wanted));
	count.className = "omitted";
	count.textContent = wanted ? ` ${rows.filter((row) => !row.hidden).length} of ${rows.length} match` : "";
}

/**
 * @param {string} text
 * @returns {void}
 */
function search(text) {
	const wanted = text.trim().toLowerCase();

	searchGraph(wanted);
	for (const table of all(".table")) searchTable(table, wanted);
	for (const chart of all("figure")) chart.hidden = !holds(chart.querySelector("b"), wanted);
	for (const flow of all("#functions details")) {
		const name = flow.querySelector("b");

		flow.hidden = !holds(name, wanted);
		if (name.textContent.toLowerCase() === wanted) flow.setAttribute("open", "");
	}
}

/**
 * A graph that is wider than the window opens at its target, or at its heaviest edge.
 * @returns {void}
 */
function scrollToTarget() {
	const node = document.querySelector(".node.target") ?? document.querySelector(".node");
	const canvas = node?.closest(".canvas");

	if (canvas)
		canvas.scrollLeft = node.getBoundingClientRect().x - canvas.getBoundingClientRect().x - canvas.clientWidth / 2;
}

/** @returns {void} */
function start() {
	const box = /** @type {HTMLInputElement} */ (document.getElementById("search"));
	const theme = document.getElementById("theme");

	scrollToTarget();
	box.hidden = theme.hidden = false;
	box.addEventListener("input", () => search(box.value));
	theme.addEventListener("click", () => document.documentElement.classList.toggle("turned"));
	for (const title of all(".rows th"))
		onPress(title, () => sortBy(/** @type {HTMLTableCellElement} */ (title)));
	for (const node of all(".node"))
		onPress(node, () => {
			const name = node.querySelector("title").textContent.replace(/\u2026$/, "");

			box.value = box.value === name ? "" : name;
			search(box.value);
		});
}

start();
