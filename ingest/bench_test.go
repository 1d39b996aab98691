package ingest_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"corehours/ingest"
	"corehours/internal/event"
)

// quarterOfJobs is an export of 20 columns, with jobs spread over a quarter.
func quarterOfJobs(jobs int) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	stamp := func(t int) string { return time.Unix(int64(t), 0).UTC().Format("2006-01-02T15:04:05") }
	text := bytes.NewBufferString("JobID|JobIDRaw|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|ElapsedRaw|" +
		"Suspended|Timelimit|NNodes|NodeList|AllocCPUS|ReqTRES|AllocTRES|JobName\n")
	for id := 1; id <= jobs; id++ {
		submit := 1782864000 + id*7_600_000/jobs
		start, seconds := submit+random.IntN(3600), 1+random.IntN(1<<random.IntN(17))
		first, nodes, group := 1+random.IntN(980), 1, random.IntN(300)
		hosts := fmt.Sprintf("n%04d", first)
		if random.IntN(20) < 3 {
			nodes, hosts = 4, fmt.Sprintf("n[%04d-%04d]", first, first+3)
		}
		cpus := nodes << random.IntN(7)
		tres := fmt.Sprintf("billing=%d,cpu=%d,mem=%dM,node=%d", cpus, cpus, nodes*2000<<random.IntN(6), nodes)
		fmt.Fprintf(text, "%d|%d|u%d-%d|g%d|all|normal|COMPLETED|%s|%s|%s|%s|%d|00:00:00|1-00:00:00|%d|%s|%d|%s|%s|run-%d\n",
			id, id, group, random.IntN(8), group, stamp(submit), stamp(submit), stamp(start), stamp(start+seconds), seconds,
			nodes, hosts, cpus, tres, tres, random.IntN(50000))
	}
	return text.Bytes()
}

func benchmarkRead(b *testing.B, data []byte) {
	opts := ingest.Options{Zone: zone(b, "America/Denver")}
	runs := 0
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := ingest.Read("jobs", bytes.NewReader(data), opts, func(e event.Event) error {
			if _, ok := e.(*event.Run); !ok {
				return fmt.Errorf("unexpected %+v", e)
			}
			runs++
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(runs), "ns/job")
}

func BenchmarkReadTable(b *testing.B) { benchmarkRead(b, quarterOfJobs(200_000)) }

func BenchmarkReadAllColumns(b *testing.B) { benchmarkRecorded(b, "sacct-all-P.txt") }

func BenchmarkReadJSON(b *testing.B) { benchmarkRecorded(b, "sacct.json") }

func benchmarkRecorded(b *testing.B, name string) {
	data, err := os.ReadFile(recordings + name)
	if err != nil {
		b.Fatal(err)
	}
	benchmarkRead(b, bytes.Repeat(data, 20))
}

// BenchmarkReadWhiteSpace should give the same MB/s at each size.
func BenchmarkReadWhiteSpace(b *testing.B) {
	for _, mib := range []int{3, 12} {
		text := []byte(`{"jobs":[` + strings.Repeat(" ", mib<<20) + newerJob + "]}")
		b.Run(fmt.Sprint(mib, "MiB"), func(b *testing.B) { benchmarkRead(b, text) })
	}
}
