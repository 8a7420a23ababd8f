package action

// Script is a piece of a project's text that a command would run.
type Script struct {
	// Name says which it is, as in "test in package.json".
	Name string `json:"name"`
	// Text is as it is written, and may hold secrets. Of a long script it has the start and the marked lines.
	Text string `json:"text"`
	// Unread completes "It …" when the text, or some of it, could not be read.
	Unread string `json:"unread"`
	Marks  []Mark `json:"marks"`
}

// Mark points at a line of a script.
type Mark struct {
	// Line counts from 1.
	Line int `json:"line"`
	// Why completes "It …". Raises is set when the line counts for the command: for its class, or
	// for its being guarded, private or outward.
	Why    string `json:"why"`
	Raises bool   `json:"raises"`
}
