//! The mouse's own motion, for a pointer that is locked.
//!
//! It comes over a connection of its own. X sends each motion twice to the client that has grabbed
//! the pointer, and winit does not tell a mouse from a device that reports positions.

use glam::DVec2;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{
    ConnectionExt, Device, EventMask, Fp3232, RawMotionEvent, ValuatorMode, XIEventMask,
};
use x11rb::protocol::xproto::Screen;
use x11rb::rust_connection::RustConnection;

use crate::error::{Error, Result, error};

fn failed(cause: impl std::fmt::Display) -> Error {
    error!(Surface, "cannot read the mouse's own motion: {cause}")
}

fn number(value: Fp3232) -> f64 {
    f64::from(value.integral) + f64::from(value.frac) / 2f64.powi(32)
}

#[derive(Clone, Copy, Debug)]
enum Axis {
    Relative,
    /// As a tablet has, and the mouse of a virtual machine.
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

/// It hears of all motion from its making until it is dropped.
#[derive(Debug)]
pub struct RawMouse {
    connection: RustConnection,
    screen: Screen,
    /// The first two axes of each device that has moved.
    devices: Vec<(u16, [Axis; 2])>,
}

impl RawMouse {
    pub fn open() -> Result<Self> {
        let (connection, screen) = RustConnection::connect(None).map_err(failed)?;
        let screen = connection.setup().roots[screen].clone();
        // From 2.1 on, a client hears of motion while another has the pointer.
        connection.xinput_xi_query_version(2, 1).map_err(failed)?.reply().map_err(failed)?;
        let mask =
            EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![XIEventMask::RAW_MOTION] };
        connection
            .xinput_xi_select_events(screen.root, &[mask])
            .map_err(failed)?
            .check()
            .map_err(failed)?;
        Ok(Self { connection, screen, devices: Vec::new() })
    }

    /// The motion since the last call, in the mouse's counts.
    pub fn take_motion(&mut self) -> Result<DVec2> {
        let mut motion = DVec2::ZERO;
        while let Some(event) = self.connection.poll_for_event().map_err(failed)? {
            if let Event::XinputRawMotion(event) = event {
                motion += self.motion_of(&event);
            }
        }
        Ok(motion)
    }

    fn motion_of(&mut self, event: &RawMotionEvent) -> DVec2 {
        let known = self.devices.iter().position(|(id, _)| *id == event.sourceid);
        let index = known.unwrap_or_else(|| {
            self.devices.push((
                event.sourceid,
                [0, 1].map(|axis| self.ask_about(event.sourceid, axis).unwrap_or(Axis::Relative)),
            ));
            self.devices.len() - 1
        });
        // There is a value for each bit of the mask that is set.
        let mask = event.valuator_mask.first().copied().unwrap_or_default();
        let mut motion = DVec2::ZERO;
        for (axis, &value) in (0..2).filter(|axis| mask >> axis & 1 != 0).zip(&event.axisvalues_raw)
        {
            motion[axis] = self.devices[index].1[axis].motion(number(value));
        }
        motion
    }

    /// `None` if the device has been pulled out since.
    fn ask_about(&self, device: u16, axis: u16) -> Option<Axis> {
        let reply = self.connection.xinput_xi_query_device(device).ok()?.reply().ok()?;
        let mut valuators =
            reply.infos.first()?.classes.iter().filter_map(|class| class.data.as_valuator());
        let valuator = valuators.find(|valuator| valuator.number == axis)?;
        let pixels = [self.screen.width_in_pixels, self.screen.height_in_pixels][usize::from(axis)];
        let range = number(valuator.max) - number(valuator.min);
        let pixels_per_unit = if range > 0.0 { f64::from(pixels) / range } else { 1.0 };
        Some(match valuator.mode {
            ValuatorMode::ABSOLUTE => Axis::Absolute { pixels_per_unit, last: None },
            _ => Axis::Relative,
        })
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
