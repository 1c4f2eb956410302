package bench_test

import (
	"cmp"
	"maps"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/procfs"
)

// A profile is CPU time by program. A program's time includes that of the commands that it ran.
type profile map[string]time.Duration

// programs names the parts of the cluster by what Linux calls their processes, which is cut off at 15 bytes.
var programs = map[string]string{
	"controllers": theFour, "image-builder": theFour, "job-task-runner": theFour, "statefulset-run": theFour,
	"kube-apiserver": "kube-apiserver", "etcd": "etcd", "kube-controller": "kube-controller-manager", "kube-scheduler": "kube-scheduler",
	"kube-proxy": "kube-proxy", "kubelet": "kubelet", "coredns": "CoreDNS", "traefik": "Traefik", "kwok": "KWOK", "bench.test": "The writers",
	"docker-registry": "The registry", "socat": "The forwarded ports",
}

const theFour = "The four"

// profileOf returns what the cluster's programs used while something was done.
func profileOf(do func()) profile {
	GinkgoHelper()
	before := usedSoFar()
	do()
	used := usedSoFar()
	for program := range used {
		used[program] -= before[program]
	}
	return used
}

func usedSoFar() profile {
	GinkgoHelper()
	const tick = 10 * time.Millisecond
	processes, err := procfs.AllProcs()
	Expect(err).NotTo(HaveOccurred())
	used := profile{}
	for _, process := range processes {
		// One that cannot be read has just ended.
		if stat, err := process.Stat(); err == nil && programs[stat.Comm] != "" {
			used[programs[stat.Comm]] += time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * tick
		}
	}
	Expect(used).To(HaveKey("kube-apiserver"), "a profile needs the cluster's processes on this machine")
	return used
}

// busiest returns the programs that used a second or more, the one that used most first.
func (p profile) busiest() []string {
	programs := slices.SortedFunc(maps.Keys(p), func(a, b string) int { return cmp.Compare(p[b], p[a]) })
	return slices.DeleteFunc(programs, func(program string) bool { return p[program] < time.Second })
}

// record adds the busiest programs to the table.
func (p profile) record(load string) {
	for _, program := range p.busiest() {
		profiles.add(load, program, seconds(p[program]))
	}
}
