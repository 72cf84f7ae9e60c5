/** Characters that a tokenizer treats alike. The letters of the Latin script come first. */
export const KINDS = [
  'lower',
  'rareLower',
  'upper',
  'accented',
  'vietnamese',
  'digit',
  'space',
  'newline',
  'joiner',
  'punctuation',
  'symbol',
  'surrogate',
  'greek',
  'cyrillic',
  'rareCyrillic',
  'caucasian',
  'hebrew',
  'arabic',
  'indic',
  'thai',
  'burmeseOrKhmer',
  'widePunctuation',
  'kana',
  'commonHan',
  'han',
  'hangul',
  'rareScript',
] as const;
export type Kind = (typeof KINDS)[number];

/** Each range lasts until the next one starts. */
const RANGES: readonly (readonly [start: number, kind: Kind])[] = [
  [0x00, 'punctuation'],
  [0x30, 'digit'],
  [0x3a, 'punctuation'],
  [0x41, 'upper'],
  [0x5b, 'punctuation'],
  [0x61, 'lower'],
  [0x7b, 'punctuation'],
  [0x80, 'symbol'],
  [0xc0, 'accented'],
  [0x370, 'greek'],
  [0x400, 'cyrillic'],
  [0x452, 'rareCyrillic'],
  [0x530, 'caucasian'],
  [0x590, 'hebrew'],
  [0x600, 'arabic'],
  [0x700, 'rareScript'],
  [0x900, 'indic'],
  [0xe00, 'thai'],
  [0xe80, 'rareScript'],
  [0x1000, 'burmeseOrKhmer'],
  [0x10a0, 'caucasian'],
  [0x1100, 'rareScript'],
  [0x1780, 'burmeseOrKhmer'],
  [0x1800, 'rareScript'],
  [0x1e00, 'vietnamese'],
  [0x1f00, 'symbol'],
  [0x3000, 'widePunctuation'],
  [0x3040, 'kana'],
  [0x3100, 'rareScript'],
  [0x4e00, 'han'],
  [0xa000, 'rareScript'],
  [0xac00, 'hangul'],
  [0xd800, 'surrogate'],
  [0xe000, 'symbol'],
  [0xff00, 'widePunctuation'],
];

// 400 everyday characters that o200k's vocabulary most often joins into words. Without them, one rate would have to
// serve both simplified Chinese and the dearer traditional and Japanese characters.
const COMMON_HAN =
  '一丁七万三上下不与世业个中为主么之习买了事二于五些交产享人什介他代以们件价任份优会传但位体何作使例供' +
  '保信修值假元先免入全公六共关其具内况准出击分划列则创删利到制前力功加务动助包化区医单卡原去参友双发取' +
  '口另只可台号合同名后吗否告员周和品器四回因团国图在地址基增备外多大天女好如始子字存学安完定实客家容对' +
  '小少就局展属工布常幕平年序库应度建开式当录影律得微心必快态思性总恐息情意成我户所手扫技投报持挂指据排' +
  '接推提操支改放政教数整文新方无日时明是更最月有服期本术机权来构析果查标样格模次欢正此比民水求没治法注' +
  '活测消清游源激点然片版特环现理生用申电男界略登的目直相看真知码确示社神票福科称程空立章符第等简算管类' +
  '精系索级线组经结统续维编置美群老者联育能自至色荐获行表装要规视解计认讯记论设证评词话询详说请读调财费' +
  '资走起超足身车软载辑输过运返还这进送选通速道那部都重量链销错键长问间阅际限除集需面音页预领频题首验高';

const EXCEPTIONS: readonly (readonly [characters: string, kind: Kind])[] = [
  ['jkqxz', 'rareLower'],
  [' \t', 'space'],
  ['\r\n', 'newline'],
  ["_.-/(\\<'’", 'joiner'],
  [COMMON_HAN, 'commonHan'],
];

/** For each UTF-16 code unit, its index in `KINDS`. */
export const KIND_OF: Uint8Array = new Uint8Array(0x10000);
for (const [start, kind] of RANGES) KIND_OF.fill(KINDS.indexOf(kind), start);
for (const [characters, kind] of EXCEPTIONS) {
  for (const character of characters) KIND_OF[character.charCodeAt(0)] = KINDS.indexOf(kind);
}
