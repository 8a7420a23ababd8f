package routine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"byleave/backend/routine"
)

func TestUpcomingTimes(t *testing.T) {
	for _, c := range []struct{ name, cron, zone, after, want string }{
		{"weekdays", "0 9 * * 1-5", "Asia/Kolkata", "2027-01-01T03:30:00Z", "01-04 03:30, 01-05 03:30"},
		{"a skipped time", "30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "03-14 07:30, 03-15 06:30"},
		{"a skipped time, east", "30 2 * * *", "Europe/Paris", "2027-03-27T12:00:00Z", "03-28 01:30, 03-29 00:30"},
		{"a repeated time", "30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "11-07 05:30, 11-08 06:30"},
		{"between its two readings", "30 1 * * *", "America/New_York", "2027-11-07T06:10:00Z", "11-08 06:30, 11-09 06:30"},
		{"a day that few months have", "0 0 31 * *", "UTC", "2027-01-31T00:00:00Z", "03-31 00:00, 05-31 00:00"},
		{"a date or a weekday", "0 0 13 * 5", "UTC", "2027-01-09T00:00:00Z", "01-13 00:00, 01-15 00:00"},
		{"leap days", "0 0 29 2 *", "UTC", "2027-01-01T00:00:00Z", "02-29 00:00, 02-29 00:00"},
	} {
		after, _ := time.Parse(time.RFC3339, c.after)
		times, err := routine.Upcoming(c.cron, c.zone, after, 2)
		var got []string
		for _, at := range times {
			got = append(got, time.UnixMilli(at).UTC().Format("01-02 15:04"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %v, %v, want %s", c.name, got, err, c.want)
		}
	}
}

func TestBadSchedulesSayWhy(t *testing.T) {
	for _, c := range [][3]string{
		{"", "UTC", "five fields"}, {"* * * * * *", "UTC", "five fields"}, {"61 * * * *", "UTC", "not valid"}, {"*/0 * * * *", "UTC", "not valid"},
		{"0 0 30 2 *", "UTC", "no time"}, {"* * * * *", "", "time zone"}, {"* * * * *", "../etc", "time zone"},
	} {
		if _, err := routine.Upcoming(c[0], c[1], time.Now(), 1); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q in %q: got %v", c[0], c[1], err)
		}
	}
}

func TestTheNextTimeIsTheFirstMinuteThatMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		// A field is a star, shown as -1, or one value.
		pick := func(low, count int) int { return []int{-1, low + random.IntN(count)}[random.IntN(2)] }
		minute, hour, day, month, weekday := pick(0, 60), pick(0, 24), pick(1, 28), pick(1, 12), pick(0, 7)
		is := func(field, value int) bool { return field < 0 || field == value }
		matches := func(at time.Time) bool {
			onDay := is(day, at.Day()) && is(weekday, int(at.Weekday())) || day == at.Day() || weekday == int(at.Weekday())
			return onDay && is(minute, at.Minute()) && is(hour, at.Hour()) && is(month, int(at.Month()))
		}
		after := time.Unix(1_800_000_000+60*random.Int64N(2_000_000), 0).UTC()
		want := after.Add(time.Minute)
		for !matches(want) {
			want = want.Add(time.Minute)
		}
		cron := strings.ReplaceAll(fmt.Sprint(minute, hour, day, month, weekday), "-1", "*")
		if times, err := routine.Upcoming(cron, "UTC", after, 1); err != nil || times[0] != want.UnixMilli() {
			t.Errorf("%s after %s: got %v, %v, want %s", cron, after, times, err, want)
		}
	}
}

func FuzzUpcomingOnlyMovesForward(f *testing.F) {
	for _, cron := range []string{"*/15 * * * *", "0 9 L * *", "30 2 * * 1#2", "0 0 15W JAN-MAR SUN"} {
		f.Add(cron, uint32(1_800_000_000))
	}
	f.Fuzz(func(t *testing.T, cron string, seconds uint32) {
		last := int64(seconds) * 1000
		times, _ := routine.Upcoming(cron, "Australia/Lord_Howe", time.UnixMilli(last), 3)
		for _, at := range times {
			if at <= last {
				t.Fatalf("%v goes back from %d", times, seconds)
			}
			last = at
		}
	})
}
