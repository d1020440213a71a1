//! Raw mouse motion, for a locked pointer.
//!
//! It is read over a separate connection. X sends each motion twice to the client that has grabbed the pointer, and
//! winit does not distinguish relative from absolute devices.

use glam::DVec2;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{
    ConnectionExt, Device, EventMask, Fp3232, RawMotionEvent, ValuatorMode, XIEventMask,
};
use x11rb::protocol::xproto::{ConnectionExt as _, Screen};
use x11rb::rust_connection::RustConnection;

use crate::error::{Error, Result, error};

fn failed(cause: impl std::fmt::Display) -> Error {
    error!(Surface, "cannot read raw mouse motion: {cause}")
}

fn number(value: Fp3232) -> f64 {
    f64::from(value.integral) + f64::from(value.frac) / 2f64.powi(32)
}

#[derive(Clone, Copy, Debug)]
enum Axis {
    Relative,
    /// The axis of a tablet, or of a virtual machine's mouse.
    Absolute {
        pixels_per_unit: f64,
        last: Option<f64>,
    },
}

impl Axis {
    fn motion(&mut self, value: f64) -> f64 {
        match self {
            Self::Relative => value,
            Self::Absolute { pixels_per_unit, last } => {
                (value - last.replace(value).unwrap_or(value)) * *pixels_per_unit
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Mouse {
    id: u16,
    axes: [Axis; 2],
    /// XTEST's device carries other programs' synthetic input. It claims to be relative, but a remote desktop sends
    /// absolute positions through it.
    is_xtest: bool,
}

impl Mouse {
    /// XTEST's values are absolute if they equal the pointer's position, and relative if one is negative.
    fn classify(&mut self, values: [Option<f64>; 2], pointer: [Option<f64>; 2]) {
        if !self.is_xtest {
            return;
        }
        if values.iter().flatten().any(|&value| value < 0.0) {
            self.axes = [Axis::Relative; 2];
        } else if values == pointer && matches!(self.axes[0], Axis::Relative) {
            self.axes = [Axis::Absolute { pixels_per_unit: 1.0, last: None }; 2];
        }
    }
}

/// The first two axes, where the event has them. There is a value for each bit of its mask.
fn values(event: &RawMotionEvent) -> [Option<f64>; 2] {
    let mask = event.valuator_mask.first().copied().unwrap_or_default();
    let mut values = event.axisvalues_raw.iter().copied().map(number);
    [0, 1].map(|axis| if mask >> axis & 1 != 0 { values.next() } else { None })
}

/// Receives all raw motion from its creation until it is dropped.
#[derive(Debug)]
pub struct RawMouse {
    connection: RustConnection,
    screen: Screen,
    /// The devices that have sent motion.
    mice: Vec<Mouse>,
}

impl RawMouse {
    pub fn open() -> Result<Self> {
        let (connection, screen) = RustConnection::connect(None).map_err(failed)?;
        let screen = connection.setup().roots[screen].clone();
        // From XInput 2.1 on, a client receives raw motion while another has grabbed the pointer.
        connection.xinput_xi_query_version(2, 1).map_err(failed)?.reply().map_err(failed)?;
        let mask =
            EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![XIEventMask::RAW_MOTION] };
        connection
            .xinput_xi_select_events(screen.root, &[mask])
            .map_err(failed)?
            .check()
            .map_err(failed)?;
        Ok(Self { connection, screen, mice: Vec::new() })
    }

    /// The motion since the last call, in the mouse's counts.
    pub fn take_motion(&mut self) -> Result<DVec2> {
        let mut moves = self.read_moves()?;
        if moves.iter().any(|&(mouse, _)| self.mice[mouse].is_xtest) {
            let pointer = self.connection.query_pointer(self.screen.root).map_err(failed)?;
            let pointer = pointer.reply().map_err(failed)?;
            // The motion event that put the pointer there has now arrived.
            moves.extend(self.read_moves()?);
            let place = [pointer.root_x, pointer.root_y].map(|at| Some(f64::from(at)));
            moves.iter().for_each(|&(mouse, values)| self.mice[mouse].classify(values, place));
        }
        let motion = |(mouse, values): (usize, [Option<f64>; 2])| {
            let axes = &mut self.mice[mouse].axes;
            DVec2::from([0, 1].map(|axis| values[axis].map_or(0.0, |to| axes[axis].motion(to))))
        };
        Ok(moves.into_iter().map(motion).sum())
    }

    /// Each pending motion event, with the index of its mouse.
    fn read_moves(&mut self) -> Result<Vec<(usize, [Option<f64>; 2])>> {
        let mut moves = Vec::new();
        while let Some(event) = self.connection.poll_for_event().map_err(failed)? {
            let Event::XinputRawMotion(event) = event else { continue };
            let id = event.sourceid;
            let index = self.mice.iter().position(|mouse| mouse.id == id).unwrap_or_else(|| {
                let plain = Mouse { id, axes: [Axis::Relative; 2], is_xtest: false };
                self.mice.push(self.query_device(id).unwrap_or(plain));
                self.mice.len() - 1
            });
            moves.push((index, values(&event)));
        }
        Ok(moves)
    }

    /// `None` if the device has been disconnected since.
    fn query_device(&self, id: u16) -> Option<Mouse> {
        let reply = self.connection.xinput_xi_query_device(id).ok()?.reply().ok()?;
        let info = reply.infos.first()?;
        let axis = |(index, pixels): (u16, u16)| {
            let mut valuators = info.classes.iter().filter_map(|class| class.data.as_valuator());
            let valuator = valuators.find(|valuator| valuator.number == index);
            valuator.filter(|it| it.mode == ValuatorMode::ABSOLUTE).map_or(Axis::Relative, |it| {
                let range = number(it.max) - number(it.min);
                let pixels_per_unit = if range > 0.0 { f64::from(pixels) / range } else { 1.0 };
                Axis::Absolute { pixels_per_unit, last: None }
            })
        };
        let axes = [(0, self.screen.width_in_pixels), (1, self.screen.height_in_pixels)].map(axis);
        Some(Mouse { id, axes, is_xtest: info.name.ends_with(b"XTEST pointer") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_that_reports_positions_moves_by_their_differences() {
        let mut axis = Axis::Absolute { pixels_per_unit: 0.5, last: None };
        assert_eq!(
            [30_000.0, 30_010.0, 29_990.0].map(|value| axis.motion(value)),
            [0.0, 5.0, -10.0]
        );
        assert_eq!(number(Fp3232 { integral: -2, frac: 1 << 30 }), -1.75);
    }
}
