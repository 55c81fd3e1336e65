// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/top/browser.h"

#include <curses.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"
#include "view/top/terminal.h"

enum {
	CONTROL_U = 0x15,
	DELETE = 0x7f
};

static struct page *front(struct browser *browser)
{
	return browser->is_inside ? &browser->inside : &browser->table;
}

static void find_followed_row(struct page *page)
{
	for (size_t row = 0; page->follows_row && row < sheet_row_count(page->sheet); row++) {
		struct row_key key = sheet_row_key(page->sheet, row);

		if (!memcmp(&key, &page->row, sizeof(key))) {
			page->selected = row;
			return;
		}
	}
}

static void rebuild(struct browser *browser, struct page *page)
{
	struct sheet_query query = { .by = browser->by,
				     .search = page->search[0] ? page->search : NULL,
				     .limit = browser->limit,
				     .ascii = browser->ascii };

	if (browser->is_inside) {
		query.inside = &browser->table.row;
	} else {
		query.sort = browser->sort[0] ? browser->sort : NULL;
		query.reverse = browser->reverse;
	}
	sheet_free(page->sheet);
	page->sheet = sheet_new(browser->shows_interval ? browser->last_interval : browser->totals,
				&query);
	find_followed_row(page);
	browser->is_stale = false;
}

struct page *browser_page(struct browser *browser)
{
	struct page *page = front(browser);

	if (browser->is_stale || !page->sheet)
		rebuild(browser, page);

	size_t count = sheet_row_count(page->sheet), room = MAX(browser->page_rows, 1U);

	page->selected = MIN(page->selected, count ? count - 1 : 0);
	page->first_shown = MIN(page->first_shown, count > room ? count - room : 0);
	page->first_shown = MIN(page->first_shown, page->selected);
	if (page->selected >= page->first_shown + room)
		page->first_shown = page->selected - room + 1;
	return page;
}

size_t browser_sorted_column(struct browser *browser)
{
	const struct sheet *sheet = browser_page(browser)->sheet;
	const char *key = browser->sort[0] ? browser->sort : "count";

	for (size_t i = 0; !browser->is_inside && i < sheet_column_count(sheet); i++)
		if (text_equal(sheet_column(sheet, i)->key, key))
			return i;
	return SIZE_MAX;
}

static void start_from_top(struct browser *browser)
{
	front(browser)->selected = 0;
	front(browser)->follows_row = false;
	browser->is_stale = true;
}

static void move_selection(struct browser *browser, ptrdiff_t rows)
{
	struct page *page = browser_page(browser);
	ptrdiff_t last = (ptrdiff_t)sheet_row_count(page->sheet) - 1;
	ptrdiff_t wanted = MAX((ptrdiff_t)page->selected + rows, 0);

	if (last < 0)
		return;
	page->selected = (size_t)MIN(wanted, last);
	page->row = sheet_row_key(page->sheet, page->selected);
	page->follows_row = true;
}

static void show_table(struct browser *browser, unsigned int kind)
{
	browser->by = kind % TABLE_KIND_COUNT;
	browser->is_inside = browser->reverse = false;
	browser->sort[0] = browser->table.search[0] = '\0';
	start_from_top(browser);
}

static void sort_by_neighbour(struct browser *browser, bool is_next)
{
	const struct sheet *sheet = browser_page(browser)->sheet;
	size_t count = sheet_column_count(sheet), column = browser_sorted_column(browser);
	struct error unused;

	for (size_t tries = 0; tries < count && !browser->is_inside; tries++) {
		column = column == SIZE_MAX ? 0 : (column + (is_next ? 1 : count - 1)) % count;

		const char *key = sheet_column(sheet, column)->key;

		if (!sheet_check_sort(browser->by, key, &unused)) {
			snprintf(browser->sort, sizeof(browser->sort), "%s", key);
			start_from_top(browser);
			return;
		}
	}
}

static void open_row(struct browser *browser)
{
	struct page *page = browser_page(browser);

	if (browser->is_inside || !sheet_row_count(page->sheet) ||
	    !sheet_row_has_inside(page->sheet, page->selected))
		return;
	move_selection(browser, 0);
	browser->is_inside = true;
	browser->inside.search[0] = '\0';
	start_from_top(browser);
}

static void go_back(struct browser *browser)
{
	if (front(browser)->search[0])
		front(browser)->search[0] = '\0';
	else if (browser->is_inside)
		browser->is_inside = false;
	else
		return;
	browser->is_stale = true;
}

static bool is_enter(int key)
{
	return key == '\r' || key == '\n' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == '\b' || key == DELETE;
}

/* Returns false for a key that means nothing to the search line. */
static bool edit_search(struct browser *browser, int key)
{
	char *text = front(browser)->search;
	size_t length = strlen(text);

	if (is_enter(key) || key == TERMINAL_ESCAPE)
		browser->is_typing = false;
	if (is_enter(key))
		return true;
	if (key == TERMINAL_ESCAPE || key == CONTROL_U)
		length = 0;
	else if (is_backspace(key))
		length -= length > 0;
	else if (key < ' ' || key > UINT8_MAX)
		return false;
	else if (length + 1 < BROWSER_TEXT_SIZE)
		text[length++] = (char)key;
	text[length] = '\0';
	start_from_top(browser);
	return true;
}

static bool press_movement(struct browser *browser, int key)
{
	ptrdiff_t page = (ptrdiff_t)MAX(browser->page_rows, 1U);
	const struct {
		int key, letter;
		ptrdiff_t rows;
	} moves[] = { { KEY_UP, 'k', -1 },	     { KEY_DOWN, 'j', 1 },
		      { KEY_PPAGE, 'b', -page },     { KEY_NPAGE, 'f', page },
		      { KEY_HOME, 'g', -INT32_MAX }, { KEY_END, 'G', INT32_MAX } };

	for (size_t i = 0; i < ARRAY_SIZE(moves); i++)
		if (key == moves[i].key || key == moves[i].letter) {
			move_selection(browser, moves[i].rows);
			return true;
		}
	return false;
}

static enum browser_wish press_command(struct browser *browser, int key)
{
	switch (key) {
	case '\t':
	case KEY_RIGHT:
		show_table(browser, browser->by + 1);
		break;
	case KEY_BTAB:
	case KEY_LEFT:
		show_table(browser, browser->by + TABLE_KIND_COUNT - 1);
		break;
	case '1' ... '0' + TABLE_KIND_COUNT:
		show_table(browser, (unsigned int)(key - '1'));
		break;
	case 's':
	case '>':
	case '<':
		sort_by_neighbour(browser, key != '<');
		break;
	case 'R':
		browser->reverse ^= !browser->is_inside;
		start_from_top(browser);
		break;
	case '/':
		browser->is_typing = true;
		break;
	case 'p':
	case ' ':
		browser->is_paused = !browser->is_paused;
		browser->is_stale |= !browser->is_paused;
		break;
	case 'i':
		browser->shows_interval = !browser->shows_interval;
		browser->is_stale = true;
		break;
	case 'r':
	case 'z':
		browser->is_inside = false;
		start_from_top(browser);
		return WISH_RESET;
	case '?':
	case 'h':
	case KEY_F(1):
		browser->shows_help = true;
		break;
	case 'q':
	case KEY_F(10):
		return WISH_QUIT;
	default:
		break;
	}
	return WISH_NOTHING;
}

enum browser_wish browser_press(struct browser *browser, int key)
{
	if (browser->shows_help) {
		browser->shows_help = false;
		return key == 'q' ? WISH_QUIT : WISH_NOTHING;
	}
	if ((browser->is_typing && edit_search(browser, key)) || press_movement(browser, key))
		return WISH_NOTHING;
	if (is_enter(key))
		open_row(browser);
	else if (key == TERMINAL_ESCAPE || is_backspace(key))
		go_back(browser);
	return press_command(browser, key);
}

void browser_free(struct browser *browser)
{
	sheet_free(browser->table.sheet);
	sheet_free(browser->inside.sheet);
}
