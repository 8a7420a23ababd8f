//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"byleave/backend/acceptance/rig"
)

// screen is an X server's pixels. It is the size of the window, which so fills it.
type screen struct {
	b      *testing.B
	pixels *os.File
}

const screenWidth, screenHeight = 920, 720

func newScreen(b *testing.B, m *rig.Machine) screen {
	m.StartDisplay("-screen", "0", fmt.Sprintf("%dx%dx24", screenWidth, screenHeight), "-fbdir", m.Home)
	m.StartBus()
	pixels, err := os.Open(filepath.Join(m.Home, "Xvfb_screen0"))
	rig.Must(b, err)
	b.Cleanup(func() { _ = pixels.Close() })
	return screen{b, pixels}
}

// await waits until a band of the screen, right of the sidebar, shows text or does not. Only smoothed letters make so many colours.
func (s screen) await(top, bottom int, text bool) {
	const sidebar, manyColours, row = 240, 40, 4 * screenWidth
	info, err := s.pixels.Stat()
	rig.Must(s.b, err)
	band := make([]byte, (bottom-top)*row)
	for deadline := time.Now().Add(rig.Patience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		_, err := s.pixels.ReadAt(band, info.Size()-int64((screenHeight-top)*row))
		rig.Must(s.b, err)
		var greens [256]bool
		colours := 0
		for i := 1; i < len(band); i += 4 {
			if i%row > 4*sidebar && !greens[band[i]] {
				greens[band[i]], colours = true, colours+1
			}
		}
		if colours > manyColours == text {
			return
		}
	}
	s.b.Fatal("the screen did not change")
}

// family returns a process and all that it started.
func family(pid int) []*process.Process {
	all := []*process.Process{{Pid: int32(pid)}}
	for i := 0; i < len(all); i++ {
		children, _ := all[i].Children() // it fails for a process with none
		all = append(all, children...)
	}
	return all
}

// usage adds up a family's proportional memory, in MB, and its processor time, in milliseconds.
func usage(b *testing.B, pid int) (memory, cpu float64) {
	for _, p := range family(pid) {
		maps, err := p.MemoryMaps(true)
		rig.Must(b, err)
		times, err := p.Times()
		rig.Must(b, err)
		memory, cpu = memory+float64((*maps)[0].Pss)/1024, cpu+1000*(times.User+times.System)
	}
	return memory, cpu
}

func BenchmarkWindow(b *testing.B) {
	floors, err := rig.Build("bench", "-ldflags=-s -w", "-tags=desktop,production,webkit2_41", "./backend/acceptance/bench/testdata/emptyapp")
	rig.Must(b, err)
	m, _ := newMachine(b)
	display := newScreen(b, m)
	const headingTop, headingBottom, cardTop, cardBottom = 30, 50, 100, 150
	launch := func(program string) (*rig.Process, float64) {
		display.await(headingTop, headingBottom, false)
		began := time.Now()
		app := m.Daemon(exec.Command(program))
		display.await(headingTop, headingBottom, true)
		return app, since(began)
	}
	both := func(measure func(app *rig.Process, started float64) float64) (contenders []contender) {
		for _, program := range []string{filepath.Join(floors, "emptyapp"), filepath.Join(m.Bin, "byleave-app")} {
			contenders = append(contenders, contender{filepath.Base(program), func() float64 {
				app, started := launch(program)
				defer app.Stop()
				return measure(app, started)
			}})
		}
		return contenders
	}
	compare("start to first paint", "ms", 9, both(func(_ *rig.Process, started float64) float64 { return started })...)
	compare("idle memory, with WebKit", "MB", 1, both(func(app *rig.Process, _ float64) float64 {
		time.Sleep(8 * time.Second)
		memory, _ := usage(b, app.Process.Pid)
		return memory
	})...)

	app, _ := launch(filepath.Join(m.Bin, "byleave-app"))
	time.Sleep(8 * time.Second)
	_, before := usage(b, app.Process.Pid)
	time.Sleep(20 * time.Second)
	_, after := usage(b, app.Process.Pid)
	fmt.Printf("%-34s  %.0f ms\n", "processor time in 20 idle seconds", after-before)

	compare("request to painted card", "ms", 15, contender{"byleave run", func() float64 {
		display.await(cardTop, cardBottom, false)
		time.Sleep(300 * time.Millisecond)
		began := time.Now()
		defer m.Byleave("run", "--", "touch", "notes").Kill()
		display.await(cardTop, cardBottom, true)
		return since(began)
	}})
}
