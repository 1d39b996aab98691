package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// writeLargeSite writes a site of 1,000 nodes, half of them owned by 100 groups.
func writeLargeSite(t testing.TB, dir string) {
	text := "timezone = 'UTC'\n[[cluster]]\nname = 'big'\nslurm_conf = 'slurm.conf'\n"
	for g := range 100 {
		text += fmt.Sprintf("[[group]]\nname = 'g%d'\n[[group.owns]]\nnodes = 'n[%04d-%04d]'\n", g, 5*g+1, 5*g+5)
	}
	conf := "SelectTypeParameters=CR_Core_Memory\nNodeName=n[0001-1000] Sockets=2 CoresPerSocket=32 RealMemory=262144\nPartitionName=all Nodes=ALL\n"
	err := errors.Join(os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "corehours.toml"), []byte(text), 0o600), os.WriteFile(filepath.Join(dir, "slurm.conf"), []byte(conf), 0o600))
	if err != nil {
		t.Fatal(err)
	}
}

// jobSpec asks for count jobs, numbered from first, and submitted over some seconds that begin a while after 1 July 2020.
type jobSpec struct{ first, count, after, seconds int64 }

// writeJobs writes a sacct export of 20 columns for the large site, from 2,400 users in 300 accounts.
func writeJobs(t testing.TB, path string, spec jobSpec) {
	f, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	w, r := bufio.NewWriter(f), rand.New(rand.NewPCG(uint64(spec.first), 1))
	pick := func(from ...int) int { return from[r.IntN(len(from))] }
	clock := func(t int64) string { return time.Unix(t, 0).UTC().Format("2006-01-02T15:04:05") }
	fmt.Fprintln(w, "JobID|JobIDRaw|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|ElapsedRaw|Suspended|Timelimit|NNodes|NodeList|AllocCPUS|ReqTRES|AllocTRES|JobName")
	for i := range spec.count {
		submit := 1593561600 + spec.after + i*spec.seconds/spec.count
		start, length := submit+r.Int64N(3600), min(86400, 1+int64(math.Exp(6+2*r.NormFloat64())))
		nodes, node, account := 1, 1+r.IntN(979), int(300*math.Pow(r.Float64(), 2))
		list := fmt.Sprintf("n%04d", node)
		if r.IntN(20) < 3 {
			nodes = pick(2, 4, 16)
			list = fmt.Sprintf("n[%04d-%04d]", node, node+nodes-1)
		}
		cpus := nodes * pick(1, 1, 2, 4, 8, 16, 64)
		tres := fmt.Sprintf("billing=%d,cpu=%[1]d,mem=%dM,node=%d", cpus, nodes*pick(2000, 4096, 16000, 64000, 200000), nodes)
		fmt.Fprintf(w, "%d|%[1]d|u%d-%d|g%[2]d|all|normal|COMPLETED|%[4]s|%[4]s|%s|%s|%d|00:00:00|1-00:00:00|%d|%s|%d|%s|%[11]s|run-%d\n",
			spec.first+i, account, r.IntN(8), clock(submit), clock(start), clock(start+length), length, nodes, list, cpus, tres, r.IntN(50000))
	}
	if err := errors.Join(w.Flush(), f.Close()); err != nil {
		t.Fatal(err)
	}
}
