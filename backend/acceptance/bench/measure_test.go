//go:build bench

package bench

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"byleave/backend/acceptance/rig"
)

// newMachine runs the programs as make build leaves them.
func newMachine(b *testing.B) (m *rig.Machine, echoServer string) {
	m = rig.New(b)
	echoServer, m.Bin = filepath.Join(m.Bin, "echoserver"), filepath.Join(rig.Root, "build", "bin")
	return m, echoServer
}

// contender is one way of doing a job. It returns a measure of one go.
type contender struct {
	name string
	try  func() float64
}

// timed is a contender that is measured in milliseconds.
func timed(name string, job func()) contender {
	return contender{name, func() float64 {
		began := time.Now()
		job()
		return since(began)
	}}
}

func since(began time.Time) float64 { return time.Since(began).Seconds() * 1000 }

// compare prints each contender's median after a warm-up round, and its ratio to the first one's.
func compare(what, unit string, rounds int, contenders ...contender) {
	samples := make([][]float64, len(contenders))
	for range rounds + 1 {
		for _, i := range rand.Perm(len(contenders)) {
			samples[i] = append(samples[i], contenders[i].try())
		}
	}
	line, floor := fmt.Sprintf("%-34s", what), median(samples[0][1:])
	for i, c := range contenders {
		figure := median(samples[i][1:])
		if line += fmt.Sprintf("  %s %.5g %s", c.name, figure, unit); i > 0 {
			line += fmt.Sprintf(" (%.2f×)", figure/floor)
		}
	}
	fmt.Println(line)
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

func prose(size int) string {
	const words = "a gate stands between 12 agents and what they can change, all day. "
	return strings.Repeat(words, size/len(words)+1)[:size]
}
