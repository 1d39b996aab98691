package sheet

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"corehours/internal/calendar"
)

// dateOrder is what a file's dates show about 01/02/2026.
type dateOrder struct{ dayFirst, monthFirst bool }

var (
	yearLast = regexp.MustCompile(`^(\d{1,2})[-/](\d{1,2})[-/](\d\d|\d{4})\b`)
	clocks   = []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", " 3:04 PM", " 3:04:05 PM"}
	sureDays = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2. 1. 2006", "2.1.06",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
	}
	dayFirstDays   = []string{"2/1/2006", "2-1-2006", "2/1/06"}
	monthFirstDays = []string{"1/2/2006", "1-2-2006", "1/2/06"}
)

// Time reads a cell as a date, or a date and time, on the calendar's clock.
func (r Row) Time(column string, cal calendar.Calendar) (calendar.Time, error) {
	text := r.Text(column)
	wall, ok := parseWall(text, sureDays)
	if serial, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil && serial > 30000 && serial < 80000 {
		wall, err = excelize.ExcelDateToTime(serial, false)
		ok = err == nil
	}
	if !ok {
		asDayFirst, mayBeDayFirst := parseWall(text, dayFirstDays)
		asMonthFirst, mayBeMonthFirst := parseWall(text, monthFirstDays)
		order := r.table.dateOrder()
		switch both := mayBeDayFirst && mayBeMonthFirst && !asDayFirst.Equal(asMonthFirst); {
		case both && order.dayFirst == order.monthFirst:
			return 0, r.Errorf("%s %q may have the day or the month first; write dates like 2026-01-31", column, text)
		case mayBeDayFirst && (!both || order.dayFirst):
			wall = asDayFirst
		case mayBeMonthFirst:
			wall = asMonthFirst
		default:
			return 0, r.Errorf("%s %.40q is not a date such as 2026-01-31", column, text)
		}
	}
	if wall.Year() < 1971 || wall.Year() > 2999 {
		return 0, r.Errorf("%s %q is not between 1971 and 2999", column, text)
	}
	hour, minute, second := wall.Round(time.Second).Clock()
	if hour+minute+second == 0 {
		return cal.Midnight(wall.Round(time.Second).Date()), nil
	}
	return calendar.At(time.Date(wall.Year(), wall.Month(), wall.Day(), hour, minute, second, 0, cal.Zone)), nil
}

func parseWall(text string, days []string) (time.Time, bool) {
	for _, day := range days {
		for _, clock := range clocks {
			if t, err := time.Parse(day+clock, text); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

func (t *Table) dateOrder() dateOrder {
	if t.order != nil {
		return *t.order
	}
	t.order = &dateOrder{}
	for _, row := range t.Rows {
		for _, cell := range row.cells {
			if m := yearLast.FindStringSubmatch(cell); m != nil {
				first, _ := strconv.Atoi(m[1])
				second, _ := strconv.Atoi(m[2])
				t.order.dayFirst = t.order.dayFirst || first > 12
				t.order.monthFirst = t.order.monthFirst || second > 12
			}
		}
	}
	return *t.order
}
