package demo

// habit is a kind of job that some users submit again and again.
type habit struct {
	account, users, name, options string

	perDay float64 // submissions, on average
	batch  int     // jobs in each; more than one makes an array
	hours  float64 // the median run time
	cpu    float64 // the part of its CPUs that it keeps busy
	rssGiB float64 // the peak of its largest task
	tasks  int64
}

// habits are chosen so that the statements have something to say. Genomics pairs jobs that need memory with jobs that need
// cores, so its nodes earn more than their cores and it is overdrawn. Economics asks for far more memory than it uses,
// chemistry's scans scatter over part-used nodes, and the ensembles of climate hold nodes that have finished.
var habits = []habit{
	{"astro", "ada ben", "nbody", "-p astro -N4 --ntasks-per-node=32 --mem=120G -t 1-00:00:00", 2, 1, 11, .96, 3, 128},
	{"astro", "ben cleo", "reduce", "-p astro -c4 --mem=20G -t 6:00:00", 2, 10, 3, .85, 16, 1},
	{"astro", "cleo dev", "mcmc", "-N1 -n24 --mem=48G -t 16:00:00", 9, 1, 7, .93, 1.5, 24},

	{"climate", "eli fay", "atmosphere", "-p climate -N6 --ntasks-per-node=32 --mem=150G -t 1-12:00:00", .9, 1, 18, .94, 4, 192},
	{"climate-ocean", "gus", "ensemble", "-p climate -N4 --ntasks-per-node=32 --mem=100G -t 20:00:00", 1.4, 1, 10, .42, 2.5, 128},
	{"climate", "fay hana", "regrid", "-c2 --mem=24G -t 4:00:00", 3, 6, 2, .7, 19, 1},
	{"climate-ocean", "gus hana", "downscale", "-N2 --ntasks-per-node=24 --mem=90G -t 12:00:00", 2, 1, 6, .9, 3, 48},

	{"genomics", "ivo jun", "assemble", "-p genomics -c1 --mem=96G -t 10:00:00", 15, 1, 4.5, .97, 84, 1},
	{"genomics", "jun kai lea", "align", "-p genomics -c20 --mem=32G -t 5:00:00", 33, 1, 2, .9, 25, 1},
	{"genomics", "ivo", "metagenome", "-c16 --mem=700G -t 20:00:00", 2, 1, 9, .8, 610, 1},
	{"genomics", "kai lea", "variants", "-p owner-guest -c4 --mem=16G -t 8:00:00", 1.2, 16, 3.5, .88, 11, 1},

	{"materials", "mia noor", "dft", "-p materials -N2 --ntasks-per-node=32 --mem=160G -t 1-00:00:00", 5, 1, 9, .95, 4, 64},
	{"materials", "noor oli", "phonons", "-N4 --ntasks-per-node=24 --mem=96G -t 16:00:00", 2.2, 1, 7, .92, 3, 96},
	{"materials", "oli", "relax", "-N1 -n1 --exclusive --mem=8G -t 12:00:00", 2, 1, 5, .04, 3, 1},

	{"chemistry", "pia quin", "dynamics", "-N2 --ntasks-per-node=24 --mem=40G -t 1-00:00:00", 5, 1, 11, .97, .6, 48},
	{"chemistry", "quin rui", "scan", "-n32 --mem-per-cpu=2G -t 10:00:00", 11, 1, 4, .74, 1.4, 32},
	{"chemistry", "rui sam", "docking", "-p owner-guest -c8 --mem=16G -t 12:00:00", 1.6, 12, 5, .95, 9, 1},
	{"chemistry", "pia", "dynamics-gpu", "-p gpu -c8 --gres=gpu:1 --mem=32G -t 1-00:00:00", 6, 1, 10, .8, 12, 1},

	{"economics", "tam uma", "bootstrap", "-c1 --mem=32G -t 8:00:00", 2.5, 16, 3.5, .98, 2.2, 1},
	{"economics", "uma vik", "panel", "-c8 --mem=16G -t 2-00:00:00", 14, 1, 4, .13, 10, 1},
	{"economics", "tam vik", "test", "-c1 -t 30", 15, 1, .05, .6, .4, 1},

	{"neuro", "wen xia", "train", "-p gpu -c16 --gres=gpu:2 --mem=160G -t 1-12:00:00", 3, 1, 13, .55, 120, 1},
	{"neuro", "xia yael zed", "fmri", "-p smt -c8 --mem=28G -t 10:00:00", 4, 14, 5, .78, 21, 1},
	{"neuro", "zed", "spikes", "-p owner-guest -N1 -n16 --mem=64G -t 1-00:00:00", 4, 1, 9, .9, 3, 16},
}

// mishap is an outage, in days from the start of the quarter.
type mishap struct {
	nodes       string
	down        bool
	from, until float64
	reason      string
}

var mishaps = []mishap{
	{"cli03", true, 17.4, 22.6, "memory errors"},
	{"gen[13-18]", true, 40.1, 40.7, "power supply of the rack failed"},
	{"gpu02", false, 61.4, 64.5, "driver update"},
}
