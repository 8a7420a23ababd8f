package terminal

import (
	"cmp"
	"strconv"
	"strings"

	"byleave/backend/httpside"
	"byleave/backend/present"
)

func (m *model) http(args []string) {
	side := m.service.HTTP
	var err error
	switch verb, rest := cmp.Or(args...), strings.Join(args[min(1, len(args)):], " "); verb {
	case "":
	case "on":
		var port uint64
		if port, err = strconv.ParseUint(cmp.Or(rest, strconv.Itoa(httpside.DefaultPort)), 10, 16); err == nil {
			err = side.SetPort(int(port))
		}
	case "off":
		err = side.SetPort(0)
	case "key":
		var key string
		name, folder, _ := strings.Cut(rest, "--project")
		if key, err = side.NewKey(name, folder); err == nil {
			m.print("This key is shown only now. Send it as Authorization: Bearer KEY\n" + key)
		}
	case "revoke":
		var id string
		for _, key := range side.Status().Keys {
			if strings.EqualFold(key.Name, rest) {
				id = key.ID
			}
		}
		err = side.RevokeKey(id)
	default:
		err = errUnknownCommand
	}
	status := side.Status()
	text := "HTTP is " + cmp.Or(status.Problem, status.Address, "off") + ", with " + present.Count(len(status.Keys), "key")
	for _, key := range status.Keys {
		text += "\n  " + key.Name + " · " + present.EscapeLine(cmp.Or(key.Folder, "no project"))
	}
	m.report(err, text)
}
