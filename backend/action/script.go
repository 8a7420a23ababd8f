package action

// Script is a piece of a project's text that a command would run.
type Script struct {
	// Name says which it is, as in "test in package.json".
	Name string `json:"name"`
	Text string `json:"text"`
	// Unread completes "It …" when the text, or some of it, could not be read.
	Unread string `json:"unread"`
	Marks  []Mark `json:"marks"`
}

// Mark points at a line of a script.
type Mark struct {
	// Line counts from 1.
	Line int `json:"line"`
	// Why completes "It …". Raises is set when the line raised the command's class.
	Why    string `json:"why"`
	Raises bool   `json:"raises"`
}
