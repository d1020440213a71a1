//! The instructions of shader models 1 to 3.

macro_rules! opcodes {
    ($($name:ident = $number:literal, $destinations:literal, $sources:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opcode {
            $($name,)+
        }

        impl Opcode {
            /// The opcode, with its destination count and its source count in the latest shader model that has it.
            pub fn from_number(number: u16) -> Option<(Self, usize, usize)> {
                match number {
                    $($number => Some((Self::$name, $destinations, $sources)),)+
                    _ => None,
                }
            }
        }
    };
}

opcodes! {
    Nop = 0, 0, 0;
    Mov = 1, 1, 1;
    Add = 2, 1, 2;
    Sub = 3, 1, 2;
    Mad = 4, 1, 3;
    Mul = 5, 1, 2;
    Rcp = 6, 1, 1;
    Rsq = 7, 1, 1;
    Dp3 = 8, 1, 2;
    Dp4 = 9, 1, 2;
    Min = 10, 1, 2;
    Max = 11, 1, 2;
    Slt = 12, 1, 2;
    Sge = 13, 1, 2;
    Exp = 14, 1, 1;
    Log = 15, 1, 1;
    Lit = 16, 1, 1;
    Dst = 17, 1, 2;
    Lrp = 18, 1, 3;
    Frc = 19, 1, 1;
    M4x4 = 20, 1, 2;
    M4x3 = 21, 1, 2;
    M3x4 = 22, 1, 2;
    M3x3 = 23, 1, 2;
    M3x2 = 24, 1, 2;
    Call = 25, 0, 1;
    CallNz = 26, 0, 2;
    Loop = 27, 0, 2;
    Ret = 28, 0, 0;
    EndLoop = 29, 0, 0;
    Label = 30, 0, 1;
    Dcl = 31, 1, 0;
    Pow = 32, 1, 2;
    Crs = 33, 1, 2;
    Sgn = 34, 1, 3;
    Abs = 35, 1, 1;
    Nrm = 36, 1, 1;
    SinCos = 37, 1, 1;
    Rep = 38, 0, 1;
    EndRep = 39, 0, 0;
    If = 40, 0, 1;
    IfC = 41, 0, 2;
    Else = 42, 0, 0;
    EndIf = 43, 0, 0;
    Break = 44, 0, 0;
    BreakC = 45, 0, 2;
    MovA = 46, 1, 1;
    DefB = 47, 1, 0;
    DefI = 48, 1, 0;
    TexCoord = 64, 1, 1;
    TexKill = 65, 1, 0;
    Tex = 66, 1, 2;
    TexBem = 67, 1, 1;
    TexBemL = 68, 1, 1;
    TexReg2Ar = 69, 1, 1;
    TexReg2Gb = 70, 1, 1;
    TexM3x2Pad = 71, 1, 1;
    TexM3x2Tex = 72, 1, 1;
    TexM3x3Pad = 73, 1, 1;
    TexM3x3Tex = 74, 1, 1;
    TexM3x3Spec = 76, 1, 2;
    TexM3x3VSpec = 77, 1, 1;
    ExpP = 78, 1, 1;
    LogP = 79, 1, 1;
    Cnd = 80, 1, 3;
    Def = 81, 1, 0;
    TexReg2Rgb = 82, 1, 1;
    TexDp3Tex = 83, 1, 1;
    TexM3x2Depth = 84, 1, 1;
    TexDp3 = 85, 1, 1;
    TexM3x3 = 86, 1, 1;
    TexDepth = 87, 1, 0;
    Cmp = 88, 1, 3;
    Bem = 89, 1, 2;
    Dp2Add = 90, 1, 3;
    Dsx = 91, 1, 1;
    Dsy = 92, 1, 1;
    TexLdd = 93, 1, 4;
    SetP = 94, 1, 2;
    TexLdl = 95, 1, 2;
    BreakP = 96, 0, 1;
    Phase = 0xFFFD, 0, 0;
}

impl Opcode {
    /// The columns and the rows of a matrix instruction.
    pub fn matrix_shape(self) -> Option<(usize, usize)> {
        Some(match self {
            Self::M4x4 => (4, 4),
            Self::M4x3 => (4, 3),
            Self::M3x4 => (3, 4),
            Self::M3x3 => (3, 3),
            Self::M3x2 => (3, 2),
            _ => return None,
        })
    }

    /// Whether, in a ps_1_x shader, the instruction samples the slot with its destination's number.
    pub fn samples_own_slot(self) -> bool {
        use Opcode::*;
        matches!(self, Tex | TexBem | TexBemL | TexReg2Ar | TexReg2Gb | TexReg2Rgb | TexDp3Tex)
            || matches!(self, TexM3x2Tex | TexM3x3Tex | TexM3x3Spec | TexM3x3VSpec)
    }
}
