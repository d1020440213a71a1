//! Text in many scripts, with emoji, a variable font, an outline, a bitmap font and a field to type in.
//!
//! It loads its fonts from Debian's packages, or from a given folder with the layout of
//! `/usr/share/fonts/truetype`. A game would ship its own.

#[path = "../common/mod.rs"]
mod common;
mod pixels;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cna_llgl::anyhow::{Context as _, Result};
use cna_llgl::game::{Context, Game, GameOptions, GameTime, TextField};
use cna_llgl::glam::{Vec2, ivec2, vec2};
use cna_llgl::text::{LayoutOptions, TextAlignment, TextLayout, Typeface};
use cna_llgl::*;

const PACKAGES: &str =
    "fonts-inter-variable fonts-noto-core fonts-droid-fallback fonts-noto-color-emoji";
const FALLBACKS: [&str; 7] = [
    "noto/NotoSansArabic-Regular.ttf",
    "noto/NotoSansHebrew-Regular.ttf",
    "noto/NotoSansDevanagari-Regular.ttf",
    "noto/NotoSansThai-Regular.ttf",
    "noto/NotoSansKhmer-Regular.ttf",
    "noto/NotoColorEmoji.ttf",
    "droid/DroidSansFallbackFull.ttf",
];
const GREETINGS: &str = "\
Arabic\tمرحبًا بالعالم
Hebrew\tשָׁלוֹם עוֹלָם
Hindi\tनमस्ते दुनिया, क्षत्रिय
Thai\tสวัสดีชาวโลก ที่นี่
Khmer\tសួស្តីពិភពលោក
Japanese\tこんにちは、世界。
Marks\tVie\u{323}\u{302}t Nam, q\u{323}\u{307}
Emoji\t🦊 👍🏽 👩‍🚀 🇧🇷 ❤️ 1️⃣";
/// Each paragraph is aligned by its reading direction.
const STORY: &str = "\
The golden key opens the northern gate, but only in the moonlight.
وجد اللاعب Alex المفتاح الذهبي (رقم 12) بعد رحلة طويلة في الصحراء الكبرى.
勇者は北の門で、金色の鍵を見つけた。「これで先へ進める」と彼女は言った。
ผู้เล่นพบกุญแจทองคำที่ประตูทางทิศเหนือหลังจากเดินทางมาเป็นเวลานาน";

struct Page {
    layouts: Vec<(TextLayout, Vec2)>,
    pixels: SpriteFont,
    field: TextField,
}

impl Page {
    fn load(device: &mut GraphicsDevice, folder: Option<PathBuf>) -> Result<Self> {
        let folder = folder.as_deref().unwrap_or(Path::new("/usr/share/fonts/truetype"));
        let open = |name: &str| {
            Typeface::from_file(folder.join(name))
                .with_context(|| format!("this example needs {PACKAGES}"))
        };
        let inter = open("inter-vf/Inter-roman.var.ttf")?;
        let mut font = SpriteFont::new(&inter, 24.0)?;
        for name in FALLBACKS {
            font.add_fallback(&open(name)?)?;
        }
        font.set_line_spacing(40.0)?;
        font.set_tab_width(150.0)?;

        let mut title = SpriteFont::new(&inter.with_axis("wght", 850.0)?, 56.0)?;
        title.set_outline(4.0, Color::rgb(150, 50, 20))?;
        let centered =
            LayoutOptions::new().with_width(Some(1280.0)).with_alignment(TextAlignment::Center);
        let mut title = TextLayout::new(&title, "Text in every script", centered)?;
        title.set_color(8..13, Color::GOLD)?;

        let mut greetings = TextLayout::new(&font, GREETINGS, LayoutOptions::new())?;
        for line in greetings.lines().to_vec() {
            let tab = GREETINGS[line.range.clone()].find('\t').unwrap_or(0);
            greetings
                .set_color(line.range.start..line.range.start + tab, Color::rgb(130, 155, 190))?;
        }
        let mut story =
            TextLayout::new(&font, STORY, LayoutOptions::new().with_width(Some(560.0)))?;
        for words in ["golden key", "المفتاح الذهبي", "金色の鍵", "กุญแจทองคำ"]
        {
            let start = STORY.find(words).unwrap_or(0);
            story.set_color(start..start + words.len(), Color::GOLD)?;
        }
        let mut layouts = vec![
            (title, vec2(0.0, 30.0)),
            (greetings, vec2(60.0, 140.0)),
            (story, vec2(660.0, 140.0)),
        ];
        for (step, weight) in [100.0, 300.0, 500.0, 700.0, 900.0].into_iter().enumerate() {
            let font = SpriteFont::new(&inter.with_axis("wght", weight)?, 40.0)?;
            let layout = TextLayout::new(&font, &format!("{weight}"), LayoutOptions::new())?;
            layouts.push((layout, vec2(60.0 + 100.0 * step as f32, 505.0)));
        }
        let mut field =
            TextField::new(&font, Rectangle::new(70, 620, 1140, font.line_spacing() as i32))?;
        field.set_text("Type here: abc שלום 123 👋")?;
        field.select(12..19)?;
        Ok(Self { layouts, pixels: pixels::font(device)?, field })
    }
}

impl Game for Page {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        self.field.set_focused(context, true)?;
        self.field.update(context)?;
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        device.clear(Color::rgb(30, 40, 58))?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        for (layout, corner) in &self.layouts {
            batch.draw_layout(layout, *corner)?;
        }
        batch.fill_rectangle(self.field.bounds().inflated(ivec2(10, 8)), Color::rgb(14, 18, 28))?;
        self.field.draw(&mut batch, Color::WHITE)?;
        batch.end()?;

        let sharp = SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP);
        let mut batch = SpriteBatch::begin(device, sharp)?;
        let large = Sprite::at(vec2(660.0, 512.0)).with_scale(Vec2::splat(8.0));
        batch.draw_string(&self.pixels, "HI SCORE 12500", large)?;
        Ok(batch.end()?)
    }
}

fn main() -> ExitCode {
    common::run_with_file(GameOptions::new("Text", 1280, 720), Page::load)
}
