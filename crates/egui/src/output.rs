//! Does what egui asks of the desktop.

use cna_llgl::Rectangle;
use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Cursor};
use egui::{CursorIcon, OutputCommand, PlatformOutput};

use crate::area::Area;

/// What egui has last asked for. Only changes are passed on, so that the game can set the same
/// things while egui has no wish.
#[derive(Debug, Default)]
pub(crate) struct Desktop {
    cursor: CursorIcon,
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
            if let OutputCommand::CopyText(text) = command {
                context.set_clipboard_text(&text)?;
            }
        }

        let (before, icon) =
            (std::mem::replace(&mut self.cursor, output.cursor_icon), output.cursor_icon);
        if icon != before {
            context.set_cursor(cursor(icon))?;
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
