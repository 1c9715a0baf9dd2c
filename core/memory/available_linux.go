package memory

import (
	"fmt"
	"math"
	"os"
	"runtime/metrics"
	"strings"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
	system "github.com/pbnjay/memory"
)

// addressReserve is address space kept for what no job counts: threads' stacks, the C
// allocator's arenas, and the rounding of Go's own to 64 MB.
const addressReserve = 256 << 20

// Available returns the bytes that this process can still take, under the limits of the
// machine, of its control group and of its address space.
func Available() float64 {
	idle := idleHeap()
	available, ok := procField("/proc/meminfo", "MemAvailable")
	if !ok {
		available = float64(system.TotalMemory())
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		resident, _ := procField("/proc/self/status", "RssAnon")
		available = min(available, float64(limit)-resident)
	}
	var space syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &space) == nil && space.Cur != math.MaxUint64 {
		mapped, _ := procField("/proc/self/status", "VmSize")
		available = min(available, float64(space.Cur)-mapped-addressReserve)
	}
	return max(available+idle, 0)
}

// idleHeap returns the bytes that Go holds from the system and can use again.
func idleHeap() float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

// procField reads a line such as "MemAvailable: 123 kB", in bytes.
func procField(path, name string) (bytes float64, ok bool) {
	text, _ := os.ReadFile(path) // an unreadable file has no such line
	_, rest, _ := strings.Cut(string(text), name+":")
	_, err := fmt.Sscan(rest, &bytes)
	return 1024 * bytes, err == nil
}
