package desktop

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"runtime"
	"strconv"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Icon is the app's icon, as a PNG.
//
//go:embed icon.png
var Icon []byte

const (
	traySize    = 64
	badgeRadius = 22
)

var badgeColor = color.RGBA{R: 0xd9, G: 0x48, B: 0x0f, A: 0xff}

// trayIcon draws the icon with the waiting count on it, since most trays show no text.
func trayIcon(waiting int) ([]byte, error) {
	source, err := png.Decode(bytes.NewReader(Icon))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(image.Rect(0, 0, traySize, traySize))
	draw.BiLinear.Scale(canvas, canvas.Bounds(), source, source.Bounds(), draw.Src, nil)
	if waiting > 0 {
		if err := drawBadge(canvas, waiting); err != nil {
			return nil, err
		}
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, canvas); err != nil || runtime.GOOS != "windows" {
		return encoded.Bytes(), err
	}
	// Windows wants an ICO file, which may be this header and one PNG.
	const headerSize = 22
	header := binary.LittleEndian.AppendUint32([]byte{0, 0, 1, 0, 1, 0, traySize, traySize, 0, 0, 1, 0, 32, 0}, uint32(encoded.Len()))
	return append(binary.LittleEndian.AppendUint32(header, headerSize), encoded.Bytes()...), nil
}

func drawBadge(canvas *image.RGBA, count int) error {
	const centre = traySize - badgeRadius
	for y := range traySize {
		for x := range traySize {
			if (x-centre)*(x-centre)+(y-centre)*(y-centre) < badgeRadius*badgeRadius {
				canvas.Set(x, y, badgeColor)
			}
		}
	}
	text, size := strconv.Itoa(count), 38.0
	if count > 9 {
		text, size = "9+", 30
	}
	typeface, err := opentype.Parse(gobold.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72})
	if err != nil {
		return err
	}
	pen := font.Drawer{Dst: canvas, Src: image.White, Face: face}
	pen.Dot = fixed.Point26_6{X: fixed.I(centre) - pen.MeasureString(text)/2, Y: fixed.I(centre) + face.Metrics().CapHeight/2}
	pen.DrawString(text)
	return nil
}
