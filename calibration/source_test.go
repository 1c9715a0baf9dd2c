package calibration

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var rebuild = flag.Bool("rebuild", false, "run the tests that compile the samplers afresh")

// site is a piece of text that occurs once in a file under core.
type site struct{ file, text string }

// locate returns the file's path, and its source before and after the text.
func (s site) locate(t *testing.T) (path, before, after string) {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "core", s.file))
	must(t, err)
	source, err := os.ReadFile(path)
	must(t, err)
	parts := strings.Split(string(source), s.text)
	if len(parts) != 2 {
		t.Fatalf("%s must hold %q once, but holds it %d times: bring this test up to date", s.file, s.text, len(parts)-1)
	}
	return path, parts[0], parts[1]
}

// compile builds this package's tests with the given flags, and returns the program.
func compile(t *testing.T, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "calibration.test")
	if text, err := exec.Command("go", append([]string{"test", "-c", "-vet=off", "-o", program}, flags...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return program
}

// compileWith builds this package's tests with the site's text replaced. The change is made in a
// copy of the file, which the compiler reads in the file's place.
func (s site) compileWith(t *testing.T, text string) string {
	t.Helper()
	path, before, after := s.locate(t)
	changed, overlay := filepath.Join(t.TempDir(), "changed.go"), filepath.Join(t.TempDir(), "overlay.json")
	must(t, os.WriteFile(changed, []byte(before+text+after), 0o600))
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{path: changed}})
	must(t, err)
	must(t, os.WriteFile(overlay, replace, 0o600))
	return compile(t, "-overlay", overlay)
}

// calibrate runs one case in a compiled program.
func calibrate(program, name string, flags ...string) (string, error) {
	text, err := exec.Command(program, append(flags, "-test.v", "-test.run=^TestCalibration$/^"+name+"$")...).CombinedOutput()
	if err == nil && !strings.Contains(string(text), "PASS: TestCalibration/"+name) {
		err = errors.New("there is no such case")
	}
	return string(text), err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
