//! Plays the user under Wine. Input comes from xdotool, so it reaches Wine as a real device's does.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ptr::null;

use cna_llgl::anyhow::{Context, Result, ensure};
use windows_sys::Win32::Foundation::{HWND, POINT, RECT};
use windows_sys::Win32::Graphics::Gdi::ClientToScreen;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::core::w;

use crate::tool;
use crate::user::User;
use crate::window::screen_pixel;

/// It lets go of what it holds when it is dropped.
#[derive(Default)]
pub struct NativeUser {
    /// The commands that would release it.
    held: RefCell<HashSet<String>>,
}

fn xdotool(command: &str) -> Result<String> {
    let words: Vec<&str> = ["xdotool"].into_iter().chain(command.split(' ')).collect();
    Ok(String::from_utf8(tool::run(&words, &[])?)?)
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) -> Result<()> {
    let later = |_| is_so() || (std::thread::sleep(std::time::Duration::from_millis(5)), false).1;
    ensure!((0..2000).any(later), "{what} never happened");
    Ok(())
}

impl NativeUser {
    /// Undoes what an earlier test may have left.
    pub fn reset() -> Result<()> {
        tool::run(&["setxkbmap", "us"], &[])?;
        arboard::Clipboard::new()?.clear()?;
        xdotool("mousemove 400 300").map(drop)
    }

    /// The game's window, once it is shown.
    pub fn window(&self) -> Result<HWND> {
        // SAFETY: the class's name is a static wide string.
        let next =
            |&after: &HWND| unsafe { Some(FindWindowExW(0, after, w!("Window Class"), null())) };
        let mut all =
            std::iter::successors(Some(0), next).skip(1).take_while(|&window| window != 0);
        let is_ours = |&window: &HWND| {
            let mut process = 0;
            // SAFETY: the pointer is to a `u32`.
            unsafe {
                GetWindowThreadProcessId(window, &mut process);
                process == std::process::id() && IsWindowVisible(window) != 0
            }
        };
        all.find(is_ours).context("no window is shown")
    }

    /// A point of the window as a point of the screen.
    pub fn on_screen(&self, x: i16, y: i16) -> Result<(i16, i16)> {
        let mut point = POINT { x: x.into(), y: y.into() };
        // SAFETY: the pointer is to a `POINT`.
        unsafe { ClientToScreen(self.window().unwrap_or(0), &mut point) };
        Ok((point.x as i16, point.y as i16))
    }

    /// The window with its frame.
    pub fn frame(&self) -> Result<RECT> {
        let mut frame = RECT { left: 0, top: 0, right: 0, bottom: 0 };
        // SAFETY: the pointer is to a `RECT`.
        unsafe { GetWindowRect(self.window()?, &mut frame) };
        Ok(frame)
    }

    /// The point of the window that the pointer is over, by the X server's account.
    pub fn pointer(&self) -> Result<[i16; 2]> {
        let (answer, (left, top)) = (xdotool("getmouselocation")?, self.on_screen(0, 0)?);
        let numbers: Vec<i16> =
            answer.split([' ', ':']).filter_map(|word| word.parse().ok()).collect();
        Ok([numbers[0] - left, numbers[1] - top])
    }

    pub fn post(&self, message: u32, first: usize, second: isize) -> Result<()> {
        // SAFETY: the tests' messages hold no pointer.
        unsafe { PostMessageW(self.window()?, message, first, second) };
        Ok(())
    }

    /// Shows a small window of its own, which a thread answers for until the process ends.
    pub fn open_window(&self) -> Result<HWND> {
        let (sender, made) = std::sync::mpsc::channel();
        // SAFETY: the class is one of Windows's own, and zero is a valid `MSG`.
        std::thread::spawn(move || unsafe {
            let (class, style) = (w!("STATIC"), WS_OVERLAPPEDWINDOW | WS_VISIBLE);
            let window =
                CreateWindowExW(0, class, class, style, 660, 500, 130, 80, 0, 0, 0, null());
            sender.send(window).unwrap();
            let mut message = std::mem::zeroed();
            while GetMessageW(&mut message, 0, 0, 0) > 0 {
                DispatchMessageW(&message);
            }
        });
        Ok(made.recv()?)
    }

    /// Clicks the button that minimises the window, and waits until that has happened.
    pub fn minimise(&self) -> Result<HWND> {
        let window = self.window()?;
        self.post(WM_SYSCOMMAND, SC_MINIMIZE as usize, 0)?;
        // SAFETY: the call takes no pointer.
        wait_until("minimising", || unsafe { IsIconic(window) } != 0).map(|()| window)
    }

    /// Shows the window and gives it the focus, as a click in the task bar does.
    pub fn activate(&self, window: HWND) -> Result<()> {
        // SAFETY: the calls take no pointer.
        unsafe {
            if IsIconic(window) != 0 {
                SendMessageW(window, WM_SYSCOMMAND, SC_RESTORE as usize, 0);
            }
            SetForegroundWindow(window);
        }
        Ok(())
    }

    pub fn focus(&self, window: HWND) -> Result<()> {
        self.activate(window)
    }

    /// Leaves the game without the focus.
    pub fn take_focus(&self) -> Result<()> {
        self.activate(self.open_window()?)
    }

    /// No hotspot, and the cursor's handle in place of its pixels. A hidden one has none.
    pub fn cursor(&self) -> Result<([u16; 2], Vec<u32>)> {
        // SAFETY: zero is a valid result for Windows to fill, and it is told its size.
        let cursor = unsafe {
            let mut cursor =
                CURSORINFO { cbSize: size_of::<CURSORINFO>() as u32, ..std::mem::zeroed() };
            GetCursorInfo(&mut cursor);
            cursor
        };
        Ok((
            [0; 2],
            Vec::from_iter((cursor.flags == CURSOR_SHOWING).then_some(cursor.hCursor as u32)),
        ))
    }

    fn hold(&self, device: &str, name: String, down: bool) -> Result<()> {
        let (release, mut held) = (format!("{device}up {name}"), self.held.borrow_mut());
        xdotool(&if down { format!("{device}down {name}") } else { release.clone() })?;
        _ = if down { held.insert(release) } else { held.remove(&release) };
        Ok(())
    }
}

impl Drop for NativeUser {
    fn drop(&mut self) {
        self.held.take().iter().for_each(|release| drop(xdotool(release)));
    }
}

impl User for NativeUser {
    fn sees_window(&self) -> Result<bool> {
        Ok(self.window().is_ok())
    }

    fn size(&self) -> Result<[u16; 2]> {
        let mut inside = RECT { left: 0, top: 0, right: 0, bottom: 0 };
        // SAFETY: the pointer is to a `RECT`.
        unsafe { GetClientRect(self.window()?, &mut inside) };
        Ok([inside.right as u16, inside.bottom as u16])
    }

    fn title(&self) -> Result<String> {
        let mut text = [0; 256];
        // SAFETY: Windows is told the length of `text`.
        let length = unsafe { GetWindowTextW(self.window()?, text.as_mut_ptr(), 256) };
        Ok(String::from_utf16(&text[..length as usize])?)
    }

    fn pixel(&self, x: i16, y: i16) -> Result<[u8; 3]> {
        Ok(screen_pixel(self.window()?, x.into(), y.into()))
    }

    /// Like a drag, it is clamped to the window's minimum size. A fixed window has no edge to drag.
    fn resize(&self, width: u32, height: u32) -> Result<()> {
        // SAFETY: the call takes no pointer.
        if unsafe { GetWindowLongW(self.window()?, GWL_STYLE) } as u32 & WS_THICKFRAME == 0 {
            return Ok(());
        }
        let (frame, inside) = (self.frame()?, self.size()?.map(i32::from));
        let width = width as i32 + frame.right - frame.left - inside[0];
        let height = height as i32 + frame.bottom - frame.top - inside[1];
        // SAFETY: the message takes a `MINMAXINFO`, for which zero is valid.
        unsafe {
            let mut limits: MINMAXINFO = std::mem::zeroed();
            SendMessageW(self.window()?, WM_GETMINMAXINFO, 0, &raw mut limits as isize);
            let POINT { x, y } = limits.ptMinTrackSize;
            SetWindowPos(
                self.window()?,
                0,
                0,
                0,
                width.max(x),
                height.max(y),
                SWP_NOMOVE | SWP_NOZORDER,
            );
        }
        Ok(())
    }

    fn close(&self) -> Result<()> {
        self.post(WM_SYSCOMMAND, SC_CLOSE as usize, 0)
    }

    fn key(&self, symbol: u32, down: bool) -> Result<()> {
        self.hold("key", format!("{symbol:#x}"), down)
    }

    fn set_layout(&self, layout: &str) -> Result<()> {
        tool::run(&["setxkbmap", layout], &[]).map(drop)
    }

    fn button(&self, button: u8, down: bool) -> Result<()> {
        self.hold("mouse", button.to_string(), down)
    }

    fn point(&self, x: i16, y: i16) -> Result<()> {
        let (x, y) = self.on_screen(x, y)?;
        xdotool(&format!("mousemove -- {x} {y}")).map(drop)
    }

    fn nudge(&self, x: i16, y: i16) -> Result<()> {
        xdotool(&format!("mousemove_relative -- {x} {y}")).map(drop)
    }
}
