// Command emptyapp is the least that a Wails window can cost.
package main

import (
	"log"
	"testing/fstest"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
)

func main() {
	page := fstest.MapFS{"index.html": {Data: []byte(`<!doctype html><html><head></head><body><h1>Nothing but a heading, across the window</h1></body></html>`)}}
	if err := wails.Run(&options.App{Width: 920, Height: 720, AssetServer: &assetserver.Options{Assets: page}}); err != nil {
		log.Fatal(err)
	}
}
