//! Times one workload in a real window: `cargo bench --bench frames -- sprites`.
//! `docs/performance.md` describes the workloads.

mod effects;
mod levels;
mod lit;
mod scene;
mod shapes;
mod timing;
mod workloads;

use std::path::PathBuf;
use std::time::Instant;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{self, Context, Game, GameOptions, GameTime, TimeStep};
use cna_llgl::{FrameStatistics, GraphicsDevice, Profile, bytemuck};
use timing::{Arguments, Clock};

struct Bench {
    name: String,
    workload: workloads::Workload,
    screenshot: Option<PathBuf>,
    clock: Clock,
    /// For each frame, the time from the clear to the last draw call.
    recording_ms: Vec<f64>,
}

impl Game for Bench {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        if self.clock.tick().is_some() {
            return Ok(());
        }
        let device = context.device();
        let FrameStatistics { draws, state_changes, bytes_uploaded, .. } = device.statistics();
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let peak = peak.unwrap_or("is measured only on Linux");
        println!(
            "{:?} driver, {:?} renderer, on {}",
            device.driver(),
            device.renderer(),
            device.adapter_name()
        );
        println!(
            "{draws} draws, {state_changes} state changes, {bytes_uploaded} bytes uploaded; peak memory {}",
            peak.trim()
        );
        println!(
            "{} record_ms={:.3}",
            self.name,
            timing::median_after_warm_up(std::mem::take(&mut self.recording_ms))
        );
        self.clock.report(&self.name);
        context.exit();
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        let start = Instant::now();
        device.clear(bytemuck::cast(scene::BACKGROUND))?;
        (self.workload)(device)?;
        self.recording_ms.push(start.elapsed().as_secs_f64() * 1e3);
        if let Some(path) = self.screenshot.take() {
            device.save_back_buffer_png(path)?;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let Arguments { workload, frames, scale, screenshot } = Arguments::parse()?;
    for name in workload.as_deref().map_or(
        [&workloads::NAMES[..], &lit::NAMES, &levels::NAMES, &effects::NAMES].concat(),
        |name| vec![name],
    ) {
        let profile =
            if workloads::NAMES.contains(&name) { Profile::Cna } else { Profile::Extended };
        let options = GameOptions::new("frames", scene::WIDTH, scene::HEIGHT)
            .with_time_step(TimeStep::Unpaced(std::time::Duration::from_millis(16)))
            .with_profile(profile)
            .with_device(|device| device.with_vsync(false));
        game::run(options, |device| {
            let (workload, screenshot) =
                (workloads::load(device, name, scale)?, screenshot.clone());
            let (clock, recording_ms) = (Clock::new(frames), Vec::with_capacity(2 * frames));
            Ok(Bench { name: name.to_owned(), workload, screenshot, clock, recording_ms })
        })?;
    }
    Ok(())
}
