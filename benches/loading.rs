//! A game that runs at 60 frames a second while 200 textures of 1024×1024 load behind it:
//! `cargo bench --bench loading`. It prints its longest frame.

use std::path::Path;
use std::time::{Duration, Instant};

use cna_llgl::anyhow::Result;
use cna_llgl::content::Content;
use cna_llgl::game::{self, Context, Game, GameOptions, GameTime};
use cna_llgl::glam::vec2;
use cna_llgl::*;

const COUNT: usize = 200;
const SIDE: u32 = 1024;
const BUDGET: Duration = Duration::from_millis(4);
/// The first frames compile shaders, and nothing loads in them.
const WARM_UP: usize = 10;

struct Loading {
    content: Content,
    font: SpriteFont,
    done: f32,
    /// When each frame was drawn.
    frames: Vec<Instant>,
    longest_update: Duration,
}

impl Game for Loading {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        if self.done == 1.0 {
            let frames = &self.frames[WARM_UP..];
            let longest = frames.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or_default();
            let total = frames[frames.len() - 1] - frames[0];
            println!(
                "{} frames in {total:.2?}; the longest took {longest:.1?}, and the longest loading in one {:.1?}",
                frames.len() - 1,
                self.longest_update
            );
            self.done = f32::NAN;
            context.exit();
        }
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        let start = Instant::now();
        self.frames.push(start);
        if self.frames.len() == WARM_UP + 1 {
            (0..COUNT)
                .try_for_each(|i| self.content.preload::<Texture2D>(device, &i.to_string()))?;
        }
        if self.frames.len() > WARM_UP && !self.done.is_nan() {
            self.done = self.content.update(device, BUDGET).fraction();
            self.content.failures().try_for_each(|error| Err(error.clone()))?;
            self.longest_update = self.longest_update.max(start.elapsed());
        }
        device.clear(Color::MIDNIGHT_BLUE)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.draw_string(&self.font, "Loading", vec2(140.0, 300.0))?;
        batch.fill_rectangle(
            Rectangle::new(140, 350, (1000.0 * self.done) as i32, 20),
            Color::GOLD,
        )?;
        Ok(batch.end()?)
    }
}

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loading");
    std::fs::create_dir_all(&folder)?;
    let mut random = fastrand::Rng::with_seed(1);
    let grain = |x: u32, y: u32| image::Rgba([(x / 4) as u8, (y / 4) as u8, random.u8(..16), 200]);
    image::RgbaImage::from_fn(SIDE, SIDE, grain).save(folder.join("0.png"))?;
    for i in 1..COUNT {
        std::fs::copy(folder.join("0.png"), folder.join(format!("{i}.png")))?;
    }
    game::run(GameOptions::new("loading", 1280, 720), |_| {
        let (content, font) = (Content::new(&folder)?, SpriteFont::built_in(32.0)?);
        Ok(Loading { content, font, done: 0.0, frames: Vec::new(), longest_update: Duration::ZERO })
    })?;
    Ok(std::fs::remove_dir_all(folder)?)
}
