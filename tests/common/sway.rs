//! A private headless sway compositor with floating windows and one 800x600 output.

use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use cna_llgl::anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The colour of the desktop background.
pub const BACKGROUND: [u8; 3] = [63, 63, 63];

const CONFIGURATION: &str = "xwayland disable
swaybg_command -
output HEADLESS-1 resolution 800x600 position 0 0
default_border none
default_floating_border none
floating_minimum_size 1 x 1
focus_follows_mouse no
seat * pointer_constraint enable
for_window [title=\".*\"] floating enable
";

pub struct Sway {
    process: Child,
    folder: PathBuf,
}

impl Sway {
    pub fn start() -> Result<Self> {
        let name = format!("sway-{}-{:?}", std::process::id(), std::thread::current().id());
        let folder = std::env::temp_dir().join(name.replace(['(', ')'], ""));
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join("config"), CONFIGURATION)?;
        let mut sway = Command::new("sway");
        // sway refuses to run as root.
        if folder.metadata()?.uid() == 0 {
            const NOBODY: u32 = 65534;
            chown(&folder, Some(NOBODY), Some(NOBODY))?;
            sway.uid(NOBODY).gid(NOBODY);
        }
        sway.args(["--unsupported-gpu", "--config", "config"])
            .current_dir(&folder)
            .envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")])
            .envs([("XDG_RUNTIME_DIR", &folder), ("SWAYSOCK", &folder.join("ipc"))])
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .stderr(Stdio::null());
        let this = Self { process: sway.spawn().context("these tests need sway")?, folder };
        let has_monitor = |_| {
            std::thread::sleep(Duration::from_millis(10));
            let outputs = ask_at(this.folder.join("ipc"), GET_OUTPUTS, "");
            outputs.is_ok_and(|outputs| outputs[0]["rect"]["width"] == 800)
        };
        ensure!((0..2000).any(has_monitor), "sway did not start");
        Ok(this)
    }

    /// The environment of a program on this desktop, which has no X server.
    pub fn variables(&self) -> [(&str, &str); 4] {
        [
            ("XDG_RUNTIME_DIR", self.folder.to_str().unwrap()),
            ("WAYLAND_DISPLAY", "wayland-1"),
            ("DISPLAY", ""),
            ("CNA_LLGL_DRIVER", "builtin"),
        ]
    }
}

impl Drop for Sway {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

/// Whether this process was started with `Sway::variables`.
pub fn is_on_sway() -> bool {
    socket().is_ok_and(|path| path.exists())
}

fn socket() -> Result<PathBuf> {
    Ok(PathBuf::from(std::env::var("XDG_RUNTIME_DIR")?).join("ipc"))
}

const RUN_COMMAND: u32 = 0;
const GET_OUTPUTS: u32 = 3;
const GET_TREE: u32 = 4;

fn ask_at(socket: PathBuf, kind: u32, text: &str) -> Result<Value> {
    let mut stream = UnixStream::connect(socket)?;
    let header = [(text.len() as u32).to_ne_bytes(), kind.to_ne_bytes()];
    stream.write_all(&[b"i3-ipc", header.as_flattened(), text.as_bytes()].concat())?;
    let mut header = [0; 14];
    stream.read_exact(&mut header)?;
    let length = u32::from_ne_bytes(header[6..10].try_into()?);
    Ok(serde_json::from_reader(std::io::BufReader::new(stream.take(length.into())))?)
}

/// Runs a sway command, as a key binding would.
pub fn command(text: &str) -> Result<()> {
    let answers = ask_at(socket()?, RUN_COMMAND, text)?;
    let is_done = answers.as_array().unwrap().iter().all(|answer| answer["success"] == true);
    ensure!(is_done, "{text}: {answers}");
    Ok(())
}

/// sway's tree node for this process's window.
pub fn window() -> Result<Option<Value>> {
    fn find(node: &Value) -> Option<&Value> {
        let lists =
            ["nodes", "floating_nodes"].into_iter().filter_map(|list| node[list].as_array());
        Some(node)
            .filter(|node| node["pid"] == std::process::id())
            .or(lists.flatten().find_map(find))
    }
    Ok(find(&ask_at(socket()?, GET_TREE, "")?).cloned())
}

/// The first monitor's scale factor.
pub fn scale() -> Result<i64> {
    Ok(ask_at(socket()?, GET_OUTPUTS, "")?[0]["scale"].as_f64().context("no monitor")? as i64)
}

/// The left, top, width and height of this process's window, in pixels.
pub fn window_bounds() -> Result<Option<[i64; 4]>> {
    let scale = scale()?;
    let bounds = |window: Value| {
        ["x", "y", "width", "height"].map(|name| window["rect"][name].as_i64().unwrap() * scale)
    };
    Ok(window()?.map(bounds))
}

/// The colour on the first monitor at a pixel of this process's window.
pub fn pixel(x: i64, y: i64) -> Result<[u8; 3]> {
    let [left, top, ..] = window_bounds()?.unwrap_or_default();
    let grim = Command::new("grim").args(["-o", "HEADLESS-1", "-t", "ppm", "-"]).output();
    let picture = grim.context("these tests need grim")?.stdout;
    let pixels = picture.strip_prefix(b"P6\n800 600\n255\n").context("no screenshot")?;
    let index = (top + y).clamp(0, 599) * 800 + (left + x).clamp(0, 799);
    Ok(pixels.as_chunks().0[index as usize])
}
