//! Runs OpenGL's limit, bare OpenGL, macroquad and both of our drivers in turns, checks that they
//! draw the same image, and prints the ratios.
//!
//! With `--programs FOLDER` it builds nothing, and runs the programs that `--pack FOLDER` has put
//! there. `docs/performance.md` has the other options.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

const USAGE: &str = "usage: compare [WORKLOAD]... [--scale N] [--frames N] [--rounds N] \
    [--builtin-only] [--pack FOLDER | --programs FOLDER]";

/// A workload, who has it beside our drivers, and how many of those draw exactly its image. The
/// first one's image is the reference.
const WORKLOADS: [(&str, &[&str], usize); 13] = [
    ("empty", &["bare", "macroquad"], 2),
    ("sprites", &["bare", "limit", "macroquad"], 3),
    ("switch", &["bare", "macroquad"], 2),
    // macroquad's circles have 20 sides and no antialiasing.
    ("circles", &["macroquad"], 0),
    ("cubes", &["bare", "limit"], 2),
    ("sorted", &["limit"], 0),
    ("batches", &["limit"], 1),
    ("slices", &["limit"], 0),
    ("refill", &["limit"], 0),
    ("textures", &["limit"], 0),
    ("buffers", &["meshes"], 0),
    ("custom", &["meshes"], 0),
    ("level", &["meshes"], 0),
];

struct Options {
    /// None stands for all.
    workloads: Vec<String>,
    /// What every contender is given.
    passed_on: Vec<OsString>,
    rounds: usize,
    llgl: bool,
    pack: Option<PathBuf>,
    programs: Option<PathBuf>,
}

impl Options {
    fn parse() -> Result<Self> {
        let (workloads, passed_on) = (Vec::new(), Vec::new());
        let mut options =
            Self { workloads, passed_on, rounds: 5, llgl: true, pack: None, programs: None };
        let mut arguments = std::env::args().skip(1);
        while let Some(argument) = arguments.next() {
            let mut value =
                || arguments.next().with_context(|| format!("{argument} needs a value"));
            match argument.as_str() {
                "--builtin-only" => options.llgl = false,
                "--pack" => options.pack = Some(value()?.into()),
                "--programs" => options.programs = Some(value()?.into()),
                "--scale" | "--frames" => {
                    options.passed_on.extend([argument.clone().into(), value()?.into()]);
                }
                "--rounds" => {
                    let rounds = value()?.parse().ok().filter(|&rounds| rounds > 0);
                    options.rounds = rounds.context("--rounds needs a number above 0")?;
                }
                name if WORKLOADS.iter().any(|known| known.0 == name) => {
                    options.workloads.push(argument);
                }
                _ => bail!(
                    "{argument:?} is no option, and none of {:?}\n{USAGE}",
                    WORKLOADS.map(|known| known.0)
                ),
            }
        }
        ensure!(options.pack.is_none() || options.programs.is_none(), USAGE);
        Ok(options)
    }
}

struct Contender {
    name: &'static str,
    program: PathBuf,
}

impl Contender {
    /// The median frame time in milliseconds.
    fn run(&self, workload: &str, arguments: &[OsString]) -> Result<f64> {
        let output = Command::new(&self.program)
            .arg(workload)
            .args(arguments)
            .env("CNA_LLGL_DRIVER", self.name)
            // Returning the heap to the system after each frame would double some times.
            .envs([
                ("MALLOC_TRIM_THRESHOLD_", "1073741824"),
                ("MALLOC_MMAP_THRESHOLD_", "33554432"),
            ])
            .envs([("vblank_mode", "0"), ("__GL_SYNC_TO_VBLANK", "0")])
            .output()?;
        let (text, errors) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
        let time = text.rsplit_once("frame_ms=").filter(|_| output.status.success());
        Ok(time
            .with_context(|| format!("{} failed on {workload}: {errors}", self.name))?
            .1
            .trim()
            .parse()?)
    }
}

/// Builds one target in the package at `folder`, and returns its program.
fn build(folder: &str, arguments: &[&str]) -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--release", "--message-format=json-render-diagnostics"])
        .args(arguments)
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed; without LLGL, pass --builtin-only");
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let programs =
        messages.flatten().filter_map(|message| message["executable"].as_str().map(PathBuf::from));
    programs.last().context("cargo built no program")
}

/// macroquad rounds straight alpha differently, and leaves other alpha in the window. A cube's
/// edge may fall on the other side of a pixel centre when its matrices multiply in another order.
fn check_same(name: &str, actual: &Path, expected: &Path) -> Result<()> {
    let (actual, expected) = (image::open(actual)?.into_rgb8(), image::open(expected)?.into_rgb8());
    ensure!(actual.dimensions() == expected.dimensions(), "{name} drew at another size");
    let pairs = actual.pixels().zip(expected.pixels());
    let differing =
        pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 2)).count();
    ensure!(differing <= 50, "{name} differs from the reference in {differing} pixels");
    Ok(())
}

/// Runs each contender once, and compares its first frame with the first contender's.
fn check_pictures(workload: &str, contenders: &[&Contender], options: &Options) -> Result<()> {
    let pictures = std::env::current_exe()?.with_file_name("pictures");
    std::fs::create_dir_all(&pictures)?;
    let picture = |name: &str| pictures.join(format!("{workload}.{name}.png"));
    for contender in contenders {
        let path = picture(contender.name);
        let own = ["--frames".into(), "1".into(), "--screenshot".into(), path.clone().into()];
        contender.run(workload, &[&options.passed_on[..], &own].concat())?;
        check_same(contender.name, &path, &picture(contenders[0].name))?;
    }
    Ok(())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn race(workload: &str, entered: &[&Contender], options: &Options) -> Result<()> {
    // An empty frame's time swings with where the threads land, and its rounds are cheap.
    let rounds = if workload == "empty" { 9 * options.rounds } else { options.rounds };
    let mut times: Vec<Vec<f64>> = vec![Vec::new(); entered.len()];
    for round in 0..rounds {
        // Each round starts with another contender, so that none always follows the same one.
        for index in (0..entered.len()).map(|turn| (round + turn) % entered.len()) {
            times[index].push(entered[index].run(workload, &options.passed_on)?);
        }
    }
    for (Contender { name, .. }, own) in entered.iter().zip(&times) {
        // A shared machine's speed drifts, so each time is compared with one of the same round.
        let ratio = |to: &str| match entered.iter().position(|other| other.name == to) {
            Some(other) => {
                let ratios = own.iter().zip(&times[other]).map(|(own, other)| own / other);
                format!("{:5.2}x {to}", median(ratios.collect()))
            }
            None => " ".repeat(7 + to.len()),
        };
        let (time, fastest) = (median(own.clone()), own.iter().copied().fold(f64::MAX, f64::min));
        println!(
            "{workload:8} {name:10} {time:7.2} ({fastest:7.2}) {} {}",
            ratio(if entered[0].name == "meshes" { "meshes" } else { "limit" }),
            ratio(if entered[0].name == "macroquad" { "macroquad" } else { "bare" })
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse()?;
    let find = |folder: &str, target: &[&str]| {
        let program = match &options.programs {
            Some(at) => at.join(target[1]),
            None => build(folder, target)?,
        };
        ensure!(program.is_file(), "there is no program {program:?}; --pack makes them all");
        if let Some(pack) = &options.pack {
            std::fs::create_dir_all(pack)?;
            std::fs::copy(&program, pack.join(target[1]))?;
        }
        Ok(program)
    };
    let features = if options.llgl { "llgl" } else { "" };
    let frames = find("../..", &["--bench", "frames", "--features", features])?;
    let mut ours = vec![Contender { name: "builtin", program: frames.clone() }];
    ours.extend(options.llgl.then_some(Contender { name: "llgl", program: frames }));
    let others = [
        Contender { name: "bare", program: find(".", &["--bin", "bare"])? },
        Contender { name: "limit", program: find(".", &["--bin", "limit"])? },
        Contender { name: "meshes", program: find(".", &["--bin", "meshes"])? },
        Contender { name: "macroquad", program: find(".", &["--bin", "with_macroquad"])? },
    ];
    if let Some(pack) = &options.pack {
        std::fs::copy(std::env::current_exe()?, pack.join("compare"))?;
        return Ok(());
    }

    println!(
        "Milliseconds a frame in the median round (and the fastest), and the rounds' median ratios"
    );
    for (workload, names, alike) in WORKLOADS {
        if options.workloads.is_empty() || options.workloads.iter().any(|name| name == workload) {
            let entered = || others.iter().filter(|other| names.contains(&other.name));
            let same: Vec<&Contender> = entered().take(alike).chain(&ours).collect();
            check_pictures(workload, &same, &options)?;
            race(workload, &entered().chain(&ours).collect::<Vec<&Contender>>(), &options)?;
        }
    }
    Ok(())
}
