package routine

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zone files

	"github.com/adhocore/gronx"
)

// Upcoming returns a schedule's next times after a moment, in Unix milliseconds. A time that a clock
// change repeats comes once, and one that it skips comes as much later as the clock jumped.
func Upcoming(cron, zoneName string, after time.Time, count int) ([]int64, error) {
	zone, err := time.LoadLocation(zoneName)
	if err != nil || zoneName == "" || zoneName == "Local" {
		return nil, fmt.Errorf("%.60q is not a time zone; use a name such as Europe/Paris", zoneName)
	}
	if len(strings.Fields(cron)) != 5 || len(cron) > 200 || !gronx.IsValid(cron) {
		return nil, errors.New("the schedule is not valid cron; it has five fields: minute, hour, day of month, month and day of week")
	}
	var times []int64
	// Cron is worked out on the wall clock, where no hour is missing or repeated.
	for wall := reading(after.In(zone), time.UTC); len(times) < count; {
		next, err := gronx.NextTickAfter(cron, wall, false)
		if err != nil || !next.After(wall) {
			return nil, errors.New("the schedule names no time that will come")
		}
		wall = next
		at := reading(wall, zone)
		at = at.Add(max(0, wall.Sub(reading(at, time.UTC))))
		if at.After(after) {
			times, after = append(times, at.UnixMilli()), at
		}
	}
	return times, nil
}

// reading returns the moment at which a clock in a zone reads as t's does.
func reading(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, zone)
}
