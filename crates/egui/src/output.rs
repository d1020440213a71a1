//! Applies egui's platform output: the clipboard, links, the cursor and the input method.

use cna_llgl::anyhow::{Result, bail};
use cna_llgl::game::{Context, Cursor, CustomCursor};
use cna_llgl::glam::U16Vec2;
use cna_llgl::{Color, Rectangle};
use egui::{CursorIcon, CustomCursorImage, OutputCommand, PlatformOutput};

use crate::area::Area;

/// egui's last requests. Only changes are applied, so the game can set the cursor and the input method itself while
/// egui leaves them alone.
#[derive(Debug, Default)]
pub(crate) struct Desktop {
    cursor: CursorIcon,
    cursor_image: Option<CustomCursorImage>,
    caret: Option<Rectangle>,
}

impl Desktop {
    pub fn apply(
        &mut self,
        context: &mut Context,
        area: &Area,
        output: PlatformOutput,
    ) -> Result<()> {
        for command in output.commands {
            match command {
                OutputCommand::CopyText(text) => context.set_clipboard_text(&text)?,
                OutputCommand::OpenUrl(link) => open(link.url),
                OutputCommand::CopyImage(_) => {
                    bail!("egui cannot copy an image: the clipboard supports only text")
                }
                _ => {}
            }
        }

        let (before, icon) =
            (std::mem::replace(&mut self.cursor, output.cursor_icon), output.cursor_icon);
        if icon != before || output.cursor_image != self.cursor_image {
            match &output.cursor_image {
                Some(image) => context.set_custom_cursor(&custom_cursor(image)?)?,
                None => context.set_cursor(cursor(icon))?,
            }
            self.cursor_image = output.cursor_image;
            if [before, icon].contains(&CursorIcon::None) {
                context.set_mouse_visible(icon != CursorIcon::None)?;
            }
        }

        let device = &*context.device();
        let caret = output.ime.map(|ime| {
            let below = area.pixel_at(ime.cursor_rect.left_bottom()) / device.display_scale();
            let below = device.window_to_logical(below).unwrap_or_default().ceil().as_ivec2();
            Rectangle::new(below.x, below.y, 0, 0)
        });
        if std::mem::replace(&mut self.caret, caret) != caret {
            context.set_text_input(caret)?;
        }
        Ok(())
    }
}

/// Opens a link. A player's click must not end the game, so a failure is only logged.
fn open(url: String) {
    // The call may block until the browser is closed.
    std::thread::spawn(move || {
        if let Err(cause) = open_and_wait(&url) {
            log::warn!("cannot open {url:?}: {cause}");
        }
    });
}

#[cfg(not(windows))]
fn open_and_wait(url: &str) -> Result<()> {
    use std::process::{Command, Stdio};
    let status = Command::new("xdg-open").arg(url).stdin(Stdio::null()).status();
    let status =
        status.map_err(|cause| cna_llgl::anyhow::anyhow!("cannot run xdg-open: {cause}"))?;
    cna_llgl::anyhow::ensure!(status.success(), "xdg-open ended with {status}");
    Ok(())
}

/// Opens the browser directly, since the Windows shell would run a link that names a program.
#[cfg(windows)]
fn open_and_wait(url: &str) -> Result<()> {
    Ok(webbrowser::open(url)?)
}

fn custom_cursor(image: &CustomCursorImage) -> Result<CustomCursor> {
    let premultiplied = |&[r, g, b, a]: &[u8; 4]| {
        let [r, g, b, a] = egui::Color32::from_rgba_unmultiplied(r, g, b, a).to_array();
        Color::rgba(r, g, b, a)
    };
    let pixels: Vec<Color> = image.rgba.as_chunks().0.iter().map(premultiplied).collect();
    let [width, height] = image.size.map(u32::from);
    Ok(CustomCursor::new(width, height, &pixels, U16Vec2::from(image.hotspot).into())?)
}

fn cursor(icon: CursorIcon) -> Cursor {
    use CursorIcon::*;
    match icon {
        Default | None | ContextMenu | Alias => Cursor::Arrow,
        Help => Cursor::Help,
        PointingHand => Cursor::Hand,
        Progress => Cursor::Progress,
        Wait => Cursor::Wait,
        Cell | Crosshair => Cursor::Crosshair,
        Text | VerticalText => Cursor::Text,
        Copy => Cursor::Copy,
        Move | AllScroll => Cursor::Move,
        NoDrop | NotAllowed => Cursor::NotAllowed,
        Grab => Cursor::Grab,
        Grabbing => Cursor::Grabbing,
        ResizeHorizontal | ResizeEast | ResizeWest | ResizeColumn => Cursor::ResizeHorizontal,
        ResizeVertical | ResizeNorth | ResizeSouth | ResizeRow => Cursor::ResizeVertical,
        ResizeNeSw | ResizeNorthEast | ResizeSouthWest => Cursor::ResizeRising,
        ResizeNwSe | ResizeNorthWest | ResizeSouthEast => Cursor::ResizeFalling,
        ZoomIn => Cursor::ZoomIn,
        ZoomOut => Cursor::ZoomOut,
    }
}
