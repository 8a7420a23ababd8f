package gateway

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestARequestIsCheckedBeforeAnySessionStarts(t *testing.T) {
	handler := &HTTP{Admit: func(key string) (Holder, bool) { return Holder{ID: "1"}, key == "good" }}
	for _, c := range []struct {
		method, address, origin, authorization string
		want                                   int
	}{
		{"POST", "http://localhost.example.com/mcp", "", "Bearer good", http.StatusForbidden},
		{"POST", "http://localhost/mcp", "https://example.com", "Bearer good", http.StatusForbidden},
		{"POST", "http://localhost/mcp", "null", "Bearer good", http.StatusForbidden},
		{"POST", "http://localhost/mcp", "", "Bearer bad", http.StatusUnauthorized},
		{"POST", "http://localhost/mcp", "", "Basic good", http.StatusUnauthorized},
		{"POST", "http://[::1]:1/mcpx", "", "Bearer good", http.StatusNotFound},
		{"GET", "http://LOCALHOST:1/mcp/", "http://127.0.0.1:3000", "bearer good", http.StatusMethodNotAllowed},
	} {
		request, response := httptest.NewRequest(c.method, c.address, nil), httptest.NewRecorder()
		request.Header.Set("Origin", c.origin)
		request.Header.Set("Authorization", c.authorization)
		if handler.ServeHTTP(response, request); response.Code != c.want {
			t.Errorf("%+v: got %d", c, response.Code)
		}
	}
}
