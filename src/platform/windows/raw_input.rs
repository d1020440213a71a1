//! Raw mouse motion. winit mistakes the absolute positions of a remote desktop, a virtual machine or a pen for
//! relative motion.

use std::mem::zeroed;

use glam::DVec2;
use windows_sys::Win32::UI::Input::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

const MOUSE_MOVE_ABSOLUTE: u16 = 1;
const MOUSE_VIRTUAL_DESKTOP: u16 = 2;
/// A position spans the screen from 0 to this.
const LAST_POSITION: f64 = 65535.0;

#[derive(Default)]
pub(super) struct RawMouse {
    /// In pixels.
    last_position: Option<DVec2>,
}

impl RawMouse {
    /// The motion in a `WM_INPUT` message, if any.
    pub fn motion_in(&mut self, message: &MSG) -> Option<DVec2> {
        if message.message != WM_INPUT {
            return None;
        }
        // SAFETY: zero is a valid result for Windows to fill, and it is told its size. The header says
        // which member of the union holds.
        let mouse = unsafe {
            let (mut input, mut size): (RAWINPUT, u32) = (zeroed(), size_of::<RAWINPUT>() as u32);
            let (data, header) = ((&raw mut input).cast(), size_of::<RAWINPUTHEADER>() as u32);
            let read = GetRawInputData(message.lParam, RID_INPUT, data, &mut size, header);
            (read != u32::MAX && input.header.dwType == RIM_TYPEMOUSE)
                .then_some(input.data.mouse)?
        };
        let value = DVec2::new(mouse.lLastX.into(), mouse.lLastY.into());
        let screen = (mouse.usFlags & MOUSE_MOVE_ABSOLUTE != 0).then(|| screen_size(mouse.usFlags));
        Some(self.motion(value, screen)).filter(|&motion| motion != DVec2::ZERO)
    }

    /// If `screen` is `Some`, `value` is an absolute position on a screen of that size.
    fn motion(&mut self, value: DVec2, screen: Option<DVec2>) -> DVec2 {
        let Some(screen) = screen else { return value };
        let position = value * screen / LAST_POSITION;
        position - self.last_position.replace(position).unwrap_or(position)
    }
}

fn screen_size(flags: u16) -> DVec2 {
    let sides = match flags & MOUSE_VIRTUAL_DESKTOP {
        0 => [SM_CXSCREEN, SM_CYSCREEN],
        _ => [SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN],
    };
    // SAFETY: the call takes no pointer.
    sides.map(|side| unsafe { GetSystemMetrics(side) }.into()).into()
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;

    #[test]
    fn positions_move_the_pointer_by_their_differences() {
        let (mut mouse, screen) = (RawMouse::default(), Some(dvec2(1000.0, 500.0)));
        assert_eq!(mouse.motion(dvec2(13107.0, 65535.0), screen), DVec2::ZERO);
        assert_eq!(mouse.motion(dvec2(3.0, -4.0), None), dvec2(3.0, -4.0));
        assert_eq!(mouse.motion(dvec2(26214.0, 52428.0), screen), dvec2(200.0, -100.0));
    }
}
