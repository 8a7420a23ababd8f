// Command byleave-app is the gate with its window, tray and notifications.
package main

import (
	"embed"
	"fmt"
	"os"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"

	"byleave/backend/client"
	"byleave/backend/desktop"
)

//go:embed all:frontend/dist
var assets embed.FS

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "byleave:", err)
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println("byleave-app", client.Version)
		return nil
	}
	if !client.HasDisplay() {
		return fmt.Errorf("there is no display for the window; run `byleave serve` to use the gate in this terminal")
	}
	// WebKit's inspector needs no password, and could press the window's buttons.
	for _, name := range []string{"WEBKIT_INSPECTOR_SERVER", "WEBKIT_INSPECTOR_HTTP_SERVER", "WEBVIEW2_ADDITIONAL_BROWSER_ARGUMENTS"} {
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	a := newApp()
	err := wails.Run(&options.App{
		Title: "Byleave", Width: 920, Height: 720, MinWidth: 480, MinHeight: 480,
		StartHidden: true, HideWindowOnClose: true,
		AssetServer: &assetserver.Options{Assets: assets, Middleware: a.untilStarted},
		Linux:       &linux.Options{Icon: desktop.Icon, ProgramName: "byleave-app", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		Mac:         &mac.Options{OnUrlOpen: a.openLink},
		Bind:        a.desktop.Screens(),
		OnStartup:   a.startup, OnDomReady: a.ready,
	})
	if err != nil {
		return err
	}
	return a.close()
}
