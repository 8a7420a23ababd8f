package desktop

// Agents is the screen that wires agents to the gate.
type Agents struct{ app *App }

// LastHeard says when each agent last asked, in Unix milliseconds.
func (s *Agents) LastHeard() map[string]int64 { return s.app.service.Gate.LastHeard() }
