//! Random sequences of calls, checked against a CPU model of what each should do.

mod draws;

use cna_llgl::glam::{IVec2, Vec2};
use cna_llgl::*;
use fastrand::Rng;

use self::draws::Geometry;
use crate::common::*;
use crate::*;

const SIDE: i32 = 4;
const AREA: usize = (SIDE * SIDE) as usize;

/// A target or a plain texture, and the pixels that it should hold.
struct Image {
    texture: Texture2D,
    target: Option<RenderTarget2D>,
    pixels: [Color; AREA],
}

struct Model {
    random: Rng,
    images: Vec<Image>,
    /// `None` just after a present, when the contents are unspecified.
    back_buffer: [Option<Color>; AREA],
    /// An index into `images`. A bound image that has been dropped is in `orphan` instead.
    bound: Option<usize>,
    orphan: bool,
    geometry: Geometry,
    /// The running query, and the pixels that have been drawn since it began.
    query: Option<(OcclusionQuery, u64)>,
}

impl Model {
    fn color(&mut self) -> Color {
        bytemuck::cast(self.random.u32(..))
    }

    fn rectangle(&mut self) -> Rectangle {
        let (x, y) = (self.random.i32(0..SIDE), self.random.i32(0..SIDE));
        Rectangle::new(x, y, self.random.i32(1..=SIDE - x), self.random.i32(1..=SIDE - y))
    }

    fn paint(&mut self, color: impl Fn(IVec2) -> Option<Color>) {
        for index in 0..AREA {
            let Some(color) = color(IVec2::new(index as i32 % SIDE, index as i32 / SIDE)) else {
                continue;
            };
            match self.bound {
                _ if self.orphan => {}
                Some(bound) => self.images[bound].pixels[index] = color,
                None => self.back_buffer[index] = Some(color),
            }
        }
    }

    fn create(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        let pixels = [Color::TRANSPARENT; AREA];
        let options =
            [PLAIN, PRESERVED][self.random.usize(..2)].with_samples([1, 4][self.random.usize(..2)]);
        let target = (self.random.u8(..3) > 0)
            .then(|| RenderTarget2D::new(device, 4, 4, options))
            .transpose()?;
        let texture =
            target.as_deref().cloned().map_or_else(|| Texture2D::new(device, 4, 4, &pixels), Ok)?;
        self.images.push(Image { texture, target, pixels });
        Ok(())
    }

    fn bind(&mut self, device: &mut GraphicsDevice, index: usize) -> Result<()> {
        let Some(target) = &self.images[index].target else {
            (self.bound, self.orphan) = (None, false);
            return device.set_back_buffer();
        };
        device.set_render_target(target)?;
        if target.options().usage() == RenderTargetUsage::DiscardContents
            && self.bound != Some(index)
        {
            self.images[index].pixels = [BLACK; AREA];
        }
        (self.bound, self.orphan) = (Some(index), false);
        Ok(())
    }

    fn step(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        if self.images.len() < 3 {
            return self.create(device);
        }
        if self.random.bool() {
            return self.draw_step(device);
        }
        let index = self.random.usize(..self.images.len());
        let (color, rectangle, is_bound) =
            (self.color(), self.rectangle(), self.bound == Some(index));
        let Image { texture, pixels, .. } = &self.images[index];
        let (texture, pixels) = (texture.clone(), *pixels);
        let step = self.random.u8(..12);
        // A query stays open only across writes, reads and drops, since it would count the other steps' draws too.
        if !(7..=10).contains(&step) {
            self.end_query(device)?;
        }
        match step {
            0 | 1 => self.bind(device, index)?,
            2 => {
                device.clear(color)?;
                self.paint(|_| Some(color));
            }
            3 => {
                device.set_scissor_rectangle(rectangle)?;
                device.set_rasterizer_state(SCISSORED)?;
                device.set_depth_stencil_state(DepthStencilState::NONE)?;
                fill(device, 0.0, color)?;
                self.paint(|at| rectangle.contains(at).then_some(color));
            }
            4..=6 => {
                let outcome = draw_sprite(
                    device,
                    copying(),
                    &texture,
                    Sprite::at(Vec2::ZERO).with_source(rectangle),
                );
                assert_eq!(outcome.is_err(), is_bound);
                let source = |at: IVec2| {
                    Some(at + rectangle.position())
                        .filter(|&at| rectangle.contains(at) && !is_bound)
                };
                self.paint(|at| source(at).map(|at| pixels[(at.y * SIDE + at.x) as usize]));
            }
            7 => {
                let sampled =
                    self.images[index].target.as_ref().is_some_and(|t| t.options().samples() > 1);
                let fresh: [Color; AREA] = std::array::from_fn(|_| self.color());
                assert_eq!(texture.set_data(device, &fresh).is_err(), is_bound || sampled);
                self.images[index].pixels = if is_bound || sampled { pixels } else { fresh };
            }
            8 => {
                self.images.remove(index);
                self.orphan |= is_bound;
                self.bound = self
                    .bound
                    .filter(|_| !is_bound)
                    .map(|bound| bound - usize::from(bound > index));
                self.create(device)?;
            }
            9 => {
                assert_eq!(texture.data::<Color>(device).ok(), (!is_bound).then(|| pixels.to_vec()))
            }
            10 => {
                let actual = device.back_buffer_data()?;
                let expected = self
                    .back_buffer
                    .iter()
                    .zip(&actual)
                    .map(|(known, &seen)| known.unwrap_or(seen));
                assert_eq!(actual, expected.collect::<Vec<_>>());
            }
            _ => {
                let on_back_buffer = self.bound.is_none() && !self.orphan;
                assert_eq!(device.present().is_ok(), on_back_buffer);
                self.back_buffer = if on_back_buffer { [None; AREA] } else { self.back_buffer };
            }
        }
        Ok(())
    }
}

#[test]
fn random_sequences_match_the_model_and_leave_no_object_alive() -> Result<()> {
    let mut device = device(4, 4);
    let mut run = |seed| {
        let mut model = Model {
            random: Rng::with_seed(seed),
            images: Vec::new(),
            back_buffer: [None; AREA],
            bound: None,
            orphan: false,
            geometry: Geometry::new(&mut device)?,
            query: None,
        };
        (0..1500).try_for_each(|_| model.step(&mut device))?;
        model.end_query(&mut device)?;
        drop(model);
        device.set_back_buffer()?;
        device.present().map(|()| device.statistics().live_resources)
    };
    // The first run fills the device's own caches, which stay.
    let cached = run(0)?;
    assert!(cached < 30, "{cached} objects are more than programs, pipelines and streams explain");
    for seed in 1..8 {
        assert_eq!(run(seed)?, cached, "seed {seed}");
    }
    Ok(())
}
