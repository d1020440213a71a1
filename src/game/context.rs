//! The context that each update receives.

use std::time::Duration;

use glam::UVec2;
use winit::event::{DeviceEvent, Ime, WindowEvent};

use super::cursor::ActiveCursor;
use super::focus::Focus;
#[cfg(feature = "gamepad")]
use super::gamepad::GamePads;
use super::pointer::Pointer;
use super::sizing::Sizing;
use super::text::InputMethod;
use super::time::Clock;
use super::update_id::{LatestUpdate, UpdateId};
use super::{Event, GameOptions, GameTime, Keyboard, Modifiers, Mouse, TimeStep};
use crate::error::Result;
use crate::graphics::GraphicsDevice;
use crate::platform::{NativeEvent, Window};

/// The game's access to time, input, the window and the graphics device, passed to
/// [`Game::update`](super::Game::update).
#[derive(Debug)]
#[doc(alias = "GameWindow")]
pub struct Context {
    // The device must be dropped before the window that it draws into.
    pub(super) device: GraphicsDevice,
    pub(super) window: Window,
    pub(super) sizing: Sizing,
    pub(super) clock: Clock,
    time: GameTime,
    latest_update: LatestUpdate,
    pub(super) keyboard: Keyboard,
    pub(super) mouse: Mouse,
    pub(super) pointer: Pointer,
    pub(super) cursor: ActiveCursor,
    pub(super) input_method: InputMethod,
    #[cfg(feature = "gamepad")]
    pub(super) gamepads: GamePads,
    events: Vec<Event>,
    /// Events that no update has seen yet.
    pub(super) pending: Vec<Event>,
    /// The back buffer size last reported by `Event::Resized`.
    reported_size: UVec2,
    pub(super) focus: Focus,
    exits_on_close: bool,
    exiting: bool,
}

impl Context {
    /// The game time of this update.
    pub fn time(&self) -> GameTime {
        self.time
    }

    /// Identifies this update, so that a draw can tell whether it is still the latest.
    pub fn update_id(&self) -> UpdateId {
        self.latest_update.id()
    }

    /// The current time step.
    pub fn time_step(&self) -> TimeStep {
        self.clock.step()
    }

    /// Changes the time step from the next update on. Accumulated real time that has not been simulated yet is
    /// kept.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a step outside 100 µs to one hour.
    #[doc(alias("TargetElapsedTime", "IsFixedTimeStep"))]
    pub fn set_time_step(&mut self, step: TimeStep) -> Result<()> {
        self.clock.set_step(step)
    }

    /// Counts the current frame as at most one step, so that the game runs no catch-up updates after it.
    ///
    /// Call it in an update that loads a level. With a variable step, the next update's elapsed time is zero.
    #[doc(alias = "ResetElapsedTime")]
    pub fn reset_elapsed_time(&mut self) {
        self.clock.reset();
    }

    /// The keyboard state for this update.
    #[doc(alias = "GetState")]
    pub fn keyboard(&self) -> &Keyboard {
        &self.keyboard
    }

    /// The mouse state for this update.
    #[doc(alias = "GetState")]
    pub fn mouse(&self) -> &Mouse {
        &self.mouse
    }

    /// The graphics device, for loading content and querying sizes.
    pub fn device(&mut self) -> &mut GraphicsDevice {
        &mut self.device
    }

    /// Whether the window has keyboard focus.
    ///
    /// A minimised window is never active. A system hotkey, such as a volume key, does not count as losing focus.
    #[doc(alias("has_focus", "focused"))]
    pub fn is_active(&self) -> bool {
        self.focus.is_active
    }

    /// Ends the game when this update returns, without drawing another frame.
    #[doc(alias = "quit")]
    pub fn exit(&mut self) {
        self.exiting = true;
    }

    /// The input and window events since the previous update, in order. Each event reaches exactly one update.
    ///
    /// Most games need only the [`keyboard`](Self::keyboard) and [`mouse`](Self::mouse) state. Text editing needs
    /// events, to know whether Backspace came before or after a character.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Sets whether the window's close button ends the game, which is the default.
    ///
    /// With `false` it only sends [`Event::CloseRequested`], so the game can offer to save before it calls
    /// [`exit`](Self::exit).
    pub fn set_exit_on_close(&mut self, exits: bool) {
        self.exits_on_close = exits;
    }

    pub(super) fn open(options: &GameOptions) -> Result<Self> {
        let clock = Clock::new(options.time_step)?;
        let window = options.open_window()?;
        let mut device = GraphicsDevice::on_surface(options.device, |size, samples| {
            window.surface(size, samples)
        })?;
        let scale = window.desktop(|desktop, window| desktop.scale_factor(window))? as f32;
        let size = (options.size.as_vec2() * scale).round().as_uvec2();
        let mut sizing = Sizing::new(&window, size, scale, options.resizable)?;
        window.request(|window| window.set_visible(true))?;
        device.set_display_scale(scale)?;
        sizing.follow(&mut device, window.size()?)?;
        if options.fullscreen {
            sizing.enter_fullscreen(&window, None)?;
        }
        Ok(Self {
            reported_size: device.back_buffer_size(),
            device,
            window,
            sizing,
            clock,
            time: GameTime::default(),
            keyboard: Keyboard::new(),
            mouse: Mouse::new(),
            pointer: Pointer::default(),
            cursor: ActiveCursor::default(),
            input_method: InputMethod::default(),
            #[cfg(feature = "gamepad")]
            gamepads: GamePads::open(),
            events: Vec::new(),
            pending: Vec::new(),
            focus: Focus::default(),
            exits_on_close: true,
            exiting: false,
            latest_update: LatestUpdate::default(),
        })
    }

    /// Waits up to `timeout` for events, and processes all that have arrived.
    pub(super) fn read_events(&mut self, timeout: Duration) -> Result<()> {
        let (mut size, mut scale): (Option<UVec2>, Option<f64>) = (None, None);
        let (mut moved, mut destroyed) = (false, false);
        let events = &mut self.pending;
        self.window.pump(timeout, |event| match event {
            // During a keyboard grab, a key release arrives only as a device event.
            NativeEvent::Device(DeviceEvent::Key(key)) => {
                if !self.focus.has_keyboard && !key.state.is_pressed() {
                    self.keyboard.record_missed_release(key.physical_key, events);
                }
            }
            NativeEvent::MissedRelease(key) => self.keyboard.record_missed_release(key, events),
            NativeEvent::Device(event) => self.mouse.record_device(&event),
            NativeEvent::Window(event) => match event {
                WindowEvent::CloseRequested if self.exits_on_close => self.exiting = true,
                WindowEvent::CloseRequested => events.push(Event::CloseRequested),
                WindowEvent::DroppedFile(path) => events.push(Event::FileDropped(path)),
                WindowEvent::Destroyed => destroyed = true,
                WindowEvent::Resized(new) => size = Some(UVec2::new(new.width, new.height)),
                WindowEvent::Moved(_) => moved = true,
                WindowEvent::ScaleFactorChanged { scale_factor, .. } => scale = Some(scale_factor),
                WindowEvent::Focused(has_keyboard) => {
                    self.keyboard.record_focus(has_keyboard, events);
                    self.focus.record(has_keyboard, events);
                }
                WindowEvent::ModifiersChanged(new) => {
                    self.keyboard.record_modifiers(Modifiers::of(new.state()), events)
                }
                // winit synthesises these for keys that are held when focus is gained or lost.
                WindowEvent::KeyboardInput { is_synthetic: true, .. } => {}
                WindowEvent::KeyboardInput { event, .. } => self.keyboard.record(&event, events),
                WindowEvent::Ime(Ime::Commit(text)) => self.keyboard.record_text(&text, events),
                WindowEvent::Ime(Ime::Preedit(text, selection)) => {
                    let selection = selection.map(|(start, end)| start..end);
                    let selection = selection.filter(|range| text.get(range.clone()).is_some());
                    events.push(Event::Composition { text, selection });
                }
                WindowEvent::Ime(Ime::Disabled) => {
                    events.push(Event::Composition { text: String::new(), selection: None });
                }
                other => self.mouse.record(&other, self.device.display_scale(), events),
            },
        })?;
        if destroyed {
            return Err(self.window.destroyed());
        }
        self.resolve_focus();
        let pointer = || self.window.pointer_position().map(|pixel| pixel.as_vec2());
        self.mouse.locate(moved || size.is_some(), pointer, &mut self.pending);
        self.update_pointer_grab()?;
        self.follow_caret()?;
        #[cfg(feature = "gamepad")]
        self.gamepads.read_events();
        if let Some(scale) = scale {
            self.device.set_display_scale(scale as f32)?;
            self.sizing.set_scale(&self.window, scale as f32)?;
        }
        // Only the last of several resize events resizes the back buffer.
        size.map_or(Ok(()), |size| self.sizing.follow(&mut self.device, size))
    }

    /// Call this after game code has had access to the device, which it may have resized.
    pub(super) fn follow_device_size(&mut self) -> Result<()> {
        self.sizing.follow_device_size(&self.window, &mut self.device)
    }

    pub(super) fn begin_update(&mut self, time: GameTime) {
        self.time = time;
        self.latest_update.advance();
        self.events.clear();
        self.events.append(&mut self.pending);
        let size = self.device.back_buffer_size();
        if std::mem::replace(&mut self.reported_size, size) != size {
            self.events.push(Event::Resized(size));
        }
        #[cfg(feature = "gamepad")]
        self.gamepads.step();
        self.keyboard.step();
        self.mouse.step(self.device.display_scale(), |point| self.device.window_to_logical(point));
    }

    pub(super) fn is_exiting(&self) -> bool {
        self.exiting
    }
}
