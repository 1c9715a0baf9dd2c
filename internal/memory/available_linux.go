package memory

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
	system "github.com/pbnjay/memory"
)

// threadSpace is the address space that one more thread takes, for its stack and its arena of
// the C allocator. Go's own heap grows in steps of about this size too.
const threadSpace = 72 << 20

// limits returns the bytes that the machine and the control group still let this process touch,
// and those that it may still map.
func limits() (resident, addresses float64) {
	resident, ok := procField("/proc/meminfo", "MemAvailable")
	if !ok {
		resident = float64(system.TotalMemory())
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		used, _ := procField("/proc/self/status", "RssAnon")
		resident = min(resident, float64(limit)-used)
	}
	var space syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &space) != nil || space.Cur == math.MaxUint64 {
		return resident, math.Inf(1)
	}
	mapped, _ := procField("/proc/self/status", "VmSize")
	mapped -= metric("/memory/classes/heap/released:bytes") // Go uses these addresses again
	return resident, float64(space.Cur) - mapped - threadSpace*float64(2+runtime.GOMAXPROCS(0))
}

// procField reads a line such as "MemAvailable: 123 kB", in bytes.
func procField(path, name string) (bytes float64, ok bool) {
	text, _ := os.ReadFile(path) // an unreadable file has no such line
	_, rest, _ := strings.Cut(string(text), name+":")
	_, err := fmt.Sscan(rest, &bytes)
	return 1024 * bytes, err == nil
}
