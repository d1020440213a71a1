//! A small but complete game: defend an arena at sunset against waves of robots.
//!
//! It plays itself until a key is pressed. Then W, A, S and D run, the mouse looks, its left button
//! fires, and Escape opens the menu. The features `audio` and `gamepad` add sound and a pad.

mod art;
#[path = "../common/mod.rs"]
mod common;
mod controls;
mod effects;
mod hud;
mod loading;
mod menu;
mod render;
mod robot;
mod settings;
#[cfg(feature = "audio")]
mod sounds;
mod world;

use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, PointerMode, TimeStep};
use cna_llgl::{GraphicsDevice, PresentationMode, Profile};

use art::Art;
use common::Phase;
use controls::Controls;
use hud::Hud;
use loading::Loading;
use menu::Menu;
use settings::Settings;
use world::World;

enum Arena {
    Loading(Box<Loading>),
    Running(Box<Match>),
}

struct Match {
    art: Art,
    world: World,
    hud: Hud,
    menu: Menu,
    /// Whether the player has taken over from the autopilot.
    is_played: bool,
    #[cfg(feature = "audio")]
    sounds: sounds::Sounds,
}

impl Match {
    fn new(device: &mut GraphicsDevice, art: Art, hud: Hud) -> Result<Self> {
        let (world, menu) = (World::new(&art)?, Menu::new(&hud, Settings::new(device))?);
        Ok(Self {
            art,
            world,
            hud,
            menu,
            is_played: false,
            #[cfg(feature = "audio")]
            sounds: sounds::Sounds::new()?,
        })
    }

    fn update(&mut self, context: &mut Context) -> Result<()> {
        self.menu.settings.keep_up(context.time().elapsed_seconds());
        // Clamp the time step, so that nobody tunnels through a wall after a stall.
        let seconds = context.time().elapsed_seconds().min(0.1);
        let controls = Controls::read(context, self.menu.settings.look_speed, seconds);
        self.world.cues.clear();
        if self.menu.is_open {
            self.menu.update(context, &self.hud, &controls)?;
        } else if self.is_played {
            self.menu.is_open = controls.pause || controls.has_left;
            self.world.update(&self.art, &controls.input, seconds)?;
        } else if controls.any {
            (self.is_played, self.world) = (true, World::new(&self.art)?);
        } else {
            self.world.update(&self.art, &controls::autopilot(&self.world, seconds), seconds)?;
        }

        let is_aiming = self.is_played && !self.menu.is_open;
        context.set_pointer_mode(if is_aiming {
            PointerMode::Locked
        } else {
            PointerMode::Free
        })?;
        #[cfg(feature = "gamepad")]
        context.set_vibration(0, if is_aiming { self.world.hero.flash } else { 0.0 }, 0.0)?;
        #[cfg(feature = "audio")]
        self.sounds.play(&self.world, self.menu.settings.volume)?;
        Ok(())
    }

    fn draw(&self, device: &mut GraphicsDevice) -> Result<()> {
        render::draw(device, &self.art, &self.world, &self.menu.settings)?;
        self.hud.draw(device, &self.world, self.menu.name(), self.is_played)?;
        if self.menu.is_open { self.menu.draw(device, &self.hud) } else { Ok(()) }
    }
}

impl Game for Arena {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        match self {
            Self::Running(game) => game.update(context)?,
            Self::Loading(loading) => {
                if let Some(art) = loading.update(context.device())? {
                    let game = Match::new(context.device(), art, loading.hud.clone())?;
                    *self = Self::Running(Box::new(game));
                }
            }
        }
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        match self {
            Self::Loading(loading) => loading.draw(device),
            Self::Running(game) => game.draw(device),
        }
    }
}

fn main() -> ExitCode {
    let options = GameOptions::new("Arena", 1280, 720).with_time_step(TimeStep::Variable);
    let options = options
        .with_profile(Profile::Extended)
        .with_device(|device| device.with_presentation_mode(PresentationMode::NativeBackBuffer));
    let phase = |arena: &Arena| match arena {
        Arena::Loading(_) => Phase::Loading,
        Arena::Running(game) if game.is_played => Phase::Played,
        Arena::Running(_) => Phase::Running,
    };
    common::run_in_phases(options, phase, |device| {
        Ok(Arena::Loading(Box::new(Loading::start(Hud::new(device)?))))
    })
}
