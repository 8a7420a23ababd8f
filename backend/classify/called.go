package classify

// scriptWork is what a job knows of the scripts that it has read.
type scriptWork struct{}

// readScripts takes in the project's text that a command would run.
func (c *command) readScripts(argv []string) {}
