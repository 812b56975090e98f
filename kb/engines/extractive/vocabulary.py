"""The words that stand in for a part-of-speech tagger. All are lower case."""

from kb.text.words import STOPWORDS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = STOPWORDS | _words(
    """above according across additionally after again against ago all almost along alongside already
    although always am among amongst another around because before behind below beside besides between
    beyond both cannot consequently currently despite down due during e.g each earlier either else etc even
    ever every except few finally first following furthermore further hence here him himself however i.e
    including indeed inside instead itself just last later least less like me meanwhile might more moreover
    most must my near neither never nevertheless next no none nor note now off often once one only onto
    other others otherwise out outside over per perhaps please prior rather regarding several shall since
    sometimes soon still themselves therefore though through throughout thus today together too toward
    towards under unless unlike until up upon us versus very via vs well whenever whereas whether within
    without yes yet two three four five six seven eight nine ten don doesn isn aren won didn"""
)

CALENDAR = _words(
    """january february march april may june july august september october november december jan feb mar
    apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday
    q1 q2 q3 q4 ad bc bce ce utc"""
)

AUXILIARIES = _words(
    "is are was were has have had can cannot could may might must shall should will would does do did"
)
_REGULAR_VERBS = _words(
    """accept add agree allow appear apply argue ask become begin believe bring build call carry cause
    choose claim close come consist contain continue cover create define depend describe determine enable
    ensure enter exceed exist expect explain fall find follow get give go grow hang happen help hold include
    indicate involve keep know lead leave let lie lift live look make mean measure meet move need occur
    offer open operate own pay prevent produce propose provide put reach read receive refer remain remove
    replace represent require return rise run say see seem send serve show sit specify stand start stay
    stop suggest support take tell think try use want work write"""
)
VERBS = (
    AUXILIARIES
    | _REGULAR_VERBS
    | {verb[:-1] + "ies" if verb.endswith(("ly", "ry", "fy")) else verb + "s" for verb in _REGULAR_VERBS}
    | _words(
        """became began born brought built came chose drew fell fought found gave given goes got grew held
        kept knew known led left lost made met paid ran reaches rose said sat saw seen sent shown sold spent
        spoke stood taken taught thought told took went won wrote written"""
    )
)

# What a text is, rather than what it is about: "Harbour crane survey" is about the harbour crane.
GENRES = _words(
    """agenda changelog cheatsheet copy diary doc docs document documentation draft faq final guide handbook
    index journal log manual meeting memo minutes misc note notes overview readme report scratch standup
    summary survey sync todo tutorial untitled update v1 v2 weekly daily monthly annual quarterly"""
)

# Nouns and modifiers that name nothing by themselves, in the singular.
GENERIC = GENRES | _words(
    """abstract acknowledgement acknowledgment action advantage alternative answer appendix approach area
    argument article aspect author background backward backwards base basic behavior behaviour benefit best
    body case caution caveat change chapter code command comparison compatibility conclusion condition
    configuration consideration content context copyright data date day decision default definition
    description design detail difference directory discussion effect element end entry error example
    exception fact false feature field fig figure file flag form format function future goal group history
    idea impact implementation implication important information input installation intro introduction
    issue item key kind level life limit limitation line list material member method mode motivation name
    need none null number object open option order output page paper parameter part path people period
    person place point practice prerequisite problem process project proposal purpose question rationale
    reason recommendation reference rejected related requirement result role rule scope section security
    set setting setup side situation solution source specification state status step string structure
    support synopsis syntax system table term terminology text thing time tip title tool topic true type
    usage use user value variable version view warning way week word work world year"""
)

# Modifiers that point at a thing or grade it, so that the phrase is no name: "the current version".
VAGUE = _words(
    """actual additional appropriate available average better big certain common complete correct
    corresponding current different earliest early empty entire exact existing explicit former full general
    given good great greatest high higher highest individual initial large larger largest late latest latter
    little long low lower main major minor modern multiple necessary new normal old older optional original
    overall own particular popular possible present previous primary real recent relevant remaining
    resulting same second separate significant similar simple single small smaller special specific
    subsequent third top total typical underlying usual valid various whole wide"""
)

# Capitalised, yet alone they name no one thing.
TITLES = _words(
    """act association bay bishop board captain centre center church city college commission committee
    company conference council county court department district doctor dr east emperor empire general
    government governor house institute island king lake lord minister mr mrs ms museum national north
    office park party pope president prince prof professor queen republic river saint school secretary sir
    society south st street treaty union university war west eastern western northern southern central
    parliament master commissioner assembly senate congress army navy hall"""
)
PEOPLES = _words(
    """african american arab asian australian austrian british canadian catholic chinese christian czech
    danish dutch egyptian english european french german greek indian iranian irish islamic israeli italian
    japanese jew jewish korean latin mexican muslim norwegian persian polish portuguese protestant roman
    russian scottish soviet spanish swedish swiss turkish welsh"""
)

BOILERPLATE_HEADINGS = frozenset(
    """acknowledgement, acknowledgements, acknowledgment, acknowledgments, bibliography, citations, contents,
    copyright, copyright and license, external links, footnotes, further reading, notes and references,
    references, references and footnotes, related pages, see also, table of contents, works cited,
    目次, 脚注, 注釈, 出典, 参考文献, 参考資料, 関連項目, 外部リンク, 謝辞, 著作権""".replace(
        "\n   ", ""
    ).split(", ")
)
OPENING_HEADINGS = _words(
    "about abstract description introduction overview summary tl;dr 概要 はじめに 要旨 概説"
)

JAPANESE_GENERIC = _words(
    """一部 一般 一般的 一方 以下 以上 以降 以前 以後 以外 今回 今後 今日 現在 現代 当時 当初 最初
    最後 最近 近年 場合 結果 概要 背景 目的 内容 方法 問題 課題 理由 原因 特徴 種類 歴史 定義
    説明 注意 参考 関係 影響 状態 状況 必要 可能 可能性 重要 基本 基本的 全体 全部 部分 両者
    前者 後者 自身 自分 本人 人物 人間 人々 世界 国内 国外 海外 地域 地方 時代 時期 期間 時間
    名称 名前 意味 言葉 用語 対象 中心 多数 多く 通常 実際 同様 同年 同時 翌年 各地 各国 会議
    議事録 資料 報告 報告書 日記 メモ ノート ミーティング ガイド マニュアル システム データ サービス
    タイプ グループ ケース ページ レベル イメージ メンバー ユーザー メートル キロメートル パーセント
    センチメートル"""
)
