//! The loading screen. A thread builds the art as plain data, and each frame uploads one finished piece. Then each
//! frame precompiles some of the shaders.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use cna_llgl::anyhow::{Context as _, Result, bail};
use cna_llgl::glam::vec2;
use cna_llgl::model::ModelData;
use cna_llgl::scene::{Environment, Panorama};
use cna_llgl::{Color, GraphicsDevice, Model, Rectangle, SpriteBatch, SpriteOptions};

use crate::art::{self, Art};
use crate::hud::{DUSK, GOLD, Hud};
use crate::render;

/// The models and the sky.
const PIECES: usize = art::MODELS.len() + 1;

enum Piece {
    Model(Box<ModelData>),
    Sky(Panorama),
}

pub struct Loading {
    pub hud: Hud,
    pieces: Receiver<cna_llgl::Result<Piece>>,
    models: Vec<Model>,
    art: Option<Art>,
    steps_done: usize,
}

impl Loading {
    pub fn start(hud: Hud) -> Self {
        let (sender, pieces) = mpsc::channel();
        std::thread::spawn(move || {
            for make in art::MODELS {
                sender.send(make().map(Box::new).map(Piece::Model)).ok()?;
            }
            sender.send(art::sky::panorama().map(Piece::Sky)).ok()
        });
        Self { hud, pieces, models: Vec::new(), art: None, steps_done: 0 }
    }

    /// Returns the art once all of it is uploaded and its shaders are compiled.
    pub fn update(&mut self, device: &mut GraphicsDevice) -> Result<Option<Art>> {
        if self.steps_done == PIECES + render::preparations(device) {
            return Ok(self.art.take());
        }
        if let Some(art) = &self.art {
            render::prepare(device, art, self.steps_done - PIECES)?;
        } else {
            match self.pieces.try_recv() {
                Ok(piece) => self.upload(device, piece?)?,
                Err(TryRecvError::Empty) => return Ok(None),
                Err(TryRecvError::Disconnected) => {
                    bail!("the thread that makes the art has stopped")
                }
            }
        }
        self.steps_done += 1;
        Ok(None)
    }

    /// The sky comes last.
    fn upload(&mut self, device: &mut GraphicsDevice, piece: Piece) -> Result<()> {
        match piece {
            Piece::Model(data) => self.models.push(Model::new(device, &data)?),
            Piece::Sky(panorama) => {
                let models = std::mem::take(&mut self.models).try_into();
                let [hero, foe, stage] = models.ok().context("a model is missing")?;
                let sky = Environment::new(device, &panorama)?;
                let sheet = art::sheet::Sheet::new(device)?;
                SpriteBatch::prepare(device, SpriteOptions::new())?;
                self.art = Some(Art { hero, foe, stage, sky, sheet });
            }
        }
        Ok(())
    }

    pub fn draw(&self, device: &mut GraphicsDevice) -> Result<()> {
        let (hud, middle) = (&self.hud, device.logical_size().as_vec2() / 2.0);
        let done = self.steps_done as f32 / (PIECES + render::preparations(device)) as f32;
        device.clear(DUSK)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        Hud::centered(
            &mut batch,
            &hud.title,
            "A R E N A",
            middle - vec2(0.0, 2.0 * hud.unit),
            GOLD,
        )?;
        let bar: Rectangle = hud.area(middle, [-8.0, 0.5, 16.0, 0.4]);
        Hud::bar(&mut batch, bar, done, GOLD)?;
        Hud::centered(
            &mut batch,
            &hud.text,
            "Loading",
            middle + vec2(0.0, 2.2 * hud.unit),
            Color::GRAY,
        )?;
        Ok(batch.end()?)
    }
}
