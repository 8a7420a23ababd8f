package place

import "testing"

func TestGitBashNamesADriveAsAFolder(t *testing.T) {
	for name, want := range map[string]string{"/c/Users/me": "C:/Users/me", "/D": "D:/", "/dev/null": "/dev/null", "c/x": "c/x", "/1/x": "/1/x", "/": "/"} {
		if got := withDrive(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
