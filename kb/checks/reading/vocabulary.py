"""What the rules know of words: which carry little, which mean the same, which are opposites."""

import re
from functools import lru_cache

from kb.text.words import STOPWORDS, stem

FUNCTION_WORDS = STOPWORDS | frozenset(
    """am me my us him itself themselves himself herself each both either other another own same very too just
    even still yet already again here now thus hence therefore however moreover furthermore additionally
    although though whereas because since upon onto via per among amongst between through throughout during
    within across along around toward towards off out up down over under above below before after until
    against behind beyond like once whether else etc eg ie vs having doing done whereby wherein thereby
    whenever wherever whatever whichever more most less least instead rather meanwhile nevertheless
    otherwise despite unlike besides alongside amid mr mrs ms dr ll ve re d m yes""".split()  # noqa: SIM905
)

_IRREGULAR = """become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
catch:caught choose:chose,chosen come:came die:died,dying,death,dead,deaths draw:drew,drawn
drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt fight:fought flee:fled fly:flew,flown
forbid:forbade,forbidden get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown,growth
hide:hid,hidden hold:held keep:kept know:knew,known lead:led lose:lost,loss make:made mean:meant
meet:met pay:paid rise:rose,risen run:ran say:said see:saw,seen seek:sought sell:sold,sale,sales
send:sent shoot:shot show:shown sing:sang,sung sink:sank,sunk sit:sat speak:spoke,spoken spend:spent
stand:stood steal:stole,stolen strike:struck take:took,taken teach:taught tell:told think:thought
throw:threw,thrown understand:understood wear:wore,worn win:won,winner shrink:shrank,shrunk
withdraw:withdrew,withdrawn write:wrote,written,writer child:children man:men woman:women person:people
born:birth life:lives foot:feet tooth:teeth index:indices analysis:analyses marry:marriage choose:choice
prove:proof,proven believe:belief succeed:success,successor fail:failure arise:arose,arisen lay:laid
hear:heard"""
_BASE = {form: entry.split(":")[0] for entry in _IRREGULAR.split() for form in entry.split(":")[1].split(",")}
_NOT_PAST = frozenset(
    """dying death dead deaths goes growth loss sale sales winner writer children men women people birth lives
    feet teeth indices analyses marriage choice proof belief success successor failure""".split()  # noqa: SIM905
)
_BRITISH = [("isation", "ization"), ("ised", "ized"), ("ising", "izing"), ("ises", "izes"), ("ise", "ize")]
_BRITISH += [("ours", "ors"), ("our", "or"), ("tres", "ters"), ("tre", "ter"), ("ence", "ense")]


@lru_cache(maxsize=100_000)
def word_key(word: str) -> str:
    """The same for all forms of a folded word."""
    if len(word) > 5:
        for british, american in _BRITISH:
            if word.endswith(british) and (british[0] != "i" or len(word) > len(british) + 2):  # not "rising"
                return stem(word.removesuffix(british) + american)
    return stem(_BASE.get(word, word))


def is_past(word: str) -> bool:
    """Whether a word looks like a past tense or participle."""
    return (word.endswith("ed") and not word.endswith("eed")) or (word in _BASE and word not in _NOT_PAST)


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(word_key, words.split()))


# Words that a faithful rewording brings in to frame, join or attribute.
LIGHT = _keys(
    """according account act actual add addition address affect aim allow apply approach area argue
    article aspect associate attribute author available base basis become belong bring call carry case
    cause certain change characterise cite claim come common compare comprise concern consequently
    consider consist constitute contain context continue contrast contribute correspond count cover
    current date define definition depend describe description design detail determine develop different
    discuss distinct document documentation due earlier effect element emphasise enable entry event
    eventually example exist expect explain express fact factor feature field figure finally find follow
    form former function further general get give go group guide handle happen help hold identify
    illustrate important include indicate information initially instance intend introduce involve issue
    item keep key kind know later latter lead leave let likewise link list locate look main make manner
    manual matter mean means measure member mention method name need next notable note number observe
    occur offer option order originally outline overall page paper part particular passage people
    perform period place play point position practice present previously process produce proposal
    propose provide purpose put range reach reason receive record refer reference reflect regard relate
    relevant rely remain report represent require respectively result role rule say section see separate
    serve set setting several show significant similarly simply situate source specific specification
    specify stand standard state statement status study subject subsequently suggest summary support
    system take term text thing time title together topic total treat turn type ultimately use value
    various version view way well whole work year old able
    afterwards afterward thereafter beforehand
    disagree differ conflict background history overview usage legacy
    origin comparison criticism lead"""
) | frozenset(
    """特 的 場 合 際 等 例 行 用 使 含 示 呼 言 指 関 対 及 点 方 法 中 的 性 化 事
    物 者 々 一 部 重 要 主 具 体 存 在 可 能 必 原 因 理 由 結 果 影 響 様 状 態 況
    意 味 役 割 徴 持 考 知 見 通 常 般 以 次 他 各 見 受 与 起 生 挙 得 出 来 当 基
    プロセス ステップ ケース ポイント タイプ レベル""".split()  # noqa: SIM905
)
LIGHT_COMPOUNDS = re.compile(
    "以下|以上|次第|手順|説明|資料|文献|文書|参考|記載|記述|質問|回答|要因|要素|段階|経緯|過程|現象|複数|適切|詳細|詳|実際|実施|"
    "提供|形成|構成|発生|位置|目的|目指|背景|内容|種類|全体|非常|同様|最終|代表|基本|一方|特定|自身|自体|機能|効果|結論|観点|側面|担|伴|従|"
    "考慮|総合|複雑|密接|関連|場所|時期|特徴|重要|状況|内部|名称|表現|理解|注目|同時|自然と|最初|続いて|加えて|主要|多様|役立"
)

_SYNONYMS = """begin start commence launch open initiate onset
|end finish conclude complete close stop cease halt terminate
|build construct erect create make produce manufacture assemble generate
|found establish create form set institute|buy purchase acquire obtain get gain receive secure earn
|big large huge major great vast massive extensive substantial|small little minor tiny slight modest
|show display demonstrate reveal indicate print exhibit depict output
|say state tell declare announce assert remark write comment note claim|use employ utilise apply adopt
|need require demand necessary mandatory requirement
|allow permit let enable accept legal valid authorise|forbid prohibit ban bar disallow outlaw
|help assist aid support back|choose select pick elect opt
|change alter modify amend revise adjust update edit convert transform shift vary
|remove delete erase drop eliminate strip prune discard
|replace supersede succeed substitute displace override
|keep retain preserve maintain store save hold remain stay|die kill perish|film movie picture
|song single track|album record|show series programme program|book novel work
|author writer novelist write pen compose|actor actress star act role cast appear perform
|singer vocalist musician sing artist|city town municipality settlement|country nation state
|area region zone district territory|company firm business corporation enterprise
|job work occupation career profession employ
|home house residence dwelling live reside inhabit resident inhabitant population
|child kid son daughter boy girl youngster|father dad parent mother mum mom
|wife husband spouse marry wed|person individual man woman human|car vehicle automobile|ship vessel boat
|plane aircraft airplane jet|road street route highway|doctor physician medic
|illness disease sickness condition disorder|injure hurt wound|police officer cop
|jail prison imprison sentence|arrest detain custody|win victory triumph defeat beat
|match game fixture clash|team side club squad|manager boss coach
|leader head chief lead direct command run manage govern rule|attack assault raid strike invade
|war conflict fight battle combat|army force troop military soldier|capture seize take conquer occupy
|fast quick rapid swift speed|hard difficult tough|easy simple straightforward
|wrong incorrect erroneous mistake error fault|right correct accurate proper
|main chief principal primary major key central|whole entire full complete total
|near close nearby adjacent neighbour|famous renowned known noted prominent
|goal aim purpose objective intend target|idea concept notion theory|problem issue difficulty trouble
|answer reply respond response|ask request seek urge call|try attempt seek effort
|check verify validate test confirm examine inspect|find discover detect locate identify
|publish release issue|send transmit deliver submit upload pass|fetch download retrieve
|run execute invoke|folder directory|option flag setting parameter argument config configuration
|fix repair correct mend resolve|join combine merge unite link connect attach
|divide split separate partition|move relocate transfer migrate travel|leave depart exit quit resign
|return restore revert|cost price fee charge pay spend|money fund finance cash|income revenue earnings
|rich wealthy|worker employee staff personnel|student pupil|teach educate instruct
|study research investigate analysis survey|law act statute legislation
|agree consent approve accept endorse|refuse reject decline deny|oppose resist object
|believe think consider regard view deem|want wish desire hope|like enjoy love favour prefer
|recommend advise suggest encourage|ignore skip omit disregard exclude
|same identical equal equivalent match|similar alike resemble comparable
|limit restrict constrain cap bound|lift raise hoist carry|damage harm destroy ruin
|protect guard defend shield|happen occur arise|old former previous earlier prior past original
|new recent modern latest current|often frequent common regular|many numerous multiple several
|photo photograph picture image|talk speak discuss|shop store|sea ocean|weight weigh mass heavy
|long length|high height tall|wide width|deep depth|pass approve enact adopt ratify
|name title dub term label nickname|region area|operation outfit business|vary range|popular pop
|urge press call persuade|expel drive evict|site location place|buyer purchaser customer client
|remain continue persist|part role portion|back support endorse|level raze flatten
|progress advance proceed|return back|stop prevent block|postpone defer delay|arrive come reach enter
|ease easy easier simplify|year annual annually yearly|month monthly|week weekly|day daily|hour hourly
|lessen reduce|likelihood risk chance probability|fairly relatively comparatively|last continue
|night nightly overnight|cancel suspend|broadcast air|gather collect|parenthesis parentheses bracket"""
_NATIONS = """america american usa us|britain british uk|england english|netherlands dutch|france french
|spain spanish|wales welsh|denmark danish|greece greek|switzerland swiss|poland polish|ireland irish
|scotland scottish|norway norwegian|sweden swedish|finland finnish|portugal portuguese|belgium belgian
|thailand thai"""


def _groups(table: str) -> dict[str, frozenset[str]]:
    groups: dict[str, frozenset[str]] = {}
    for group in map(_keys, table.split("|")):
        for key in group:
            groups[key] = groups.get(key, frozenset()) | group
    return groups


NATIONS = _groups(_NATIONS)
SYNONYMS = _groups(_SYNONYMS) | NATIONS

_OPPOSITES = """rise increase grow gain climb expand raise boost surge soar up improve/fall decrease
decline drop shrink reduce lower diminish cut plunge down worsen
|before pre earlier prior precede previous/after post later follow subsequent|more greater higher larger
bigger most highest largest biggest greatest maximum/less fewer lower smaller least lowest smallest
minimum|above over/below under|high/low|large big huge major/small little tiny minor
|long longer longest/short shorter shortest|first earliest/last final latest|early/late
|old older oldest/new newer newest young younger youngest|fast faster fastest quick/slow slower slowest
|win victory/lose defeat|succeed successful/fail|accept approve adopt agree/reject refuse deny veto
|support favour/oppose against|allow permit/forbid prohibit ban prevent|include/exclude omit
|add/remove delete|enable/disable|open/close shut|begin start/end finish stop|buy/sell|import/export
|input/output|inside internal inner interior/outside external outer exterior
|north northern/south southern|east eastern/west western|left/right|top upper/bottom lower|true/false
|good better best/bad worse worst poor|positive/negative
|strong stronger strongest strengthen/weak weaker weakest weaken
|hot warm warmer heat/cold cool colder cooler|rich wealthy/poor
|easy easier simple/hard harder difficult complex|public/private|required mandatory compulsory/optional
|present presence/absent absence|many/few|majority/minority|common frequent/rare
|same identical similar/different distinct|born/die|alive survive/die|male man/female woman
|father/mother|son/daughter|husband/wife|brother/sister|boy/girl|king/queen|friend ally/enemy|love/hate
|praise/criticise condemn|guilty convict/innocent acquit|real/fictional fake|arrive enter/leave depart
|send/receive|push/pull|upload/download|upgrade/downgrade|local/global|explicit/implicit
|absolute/relative|permanent/temporary|manual/automatic|profit surplus/lose deficit|wide broad/narrow
|deep/shallow|heavy heavier/light lighter|thick/thin|wet/dry|cheap cheaper/expensive|safe/dangerous
|create build/destroy demolish|encourage/discourage|ascend/descend|forward/backward|urban/rural
|show visible/hide hidden
|ancient/modern|summer/winter|day/night|black/white|attack/defend|full/empty|増/減|上 昇/下 降 落|前/後
|高/低|大/小|多/少|長/短|強/弱|勝/敗 負|内/外|左/右|東/西|南/北|新/古 旧|早 速/遅|男/女|開/閉|始/終
|入/出|買/売|重/軽|広/狭|暖 温 暑/寒 冷|白/黒|父/母|深/浅|明/暗"""
# Key -> the keys on its side, and those on the other.
OPPOSITES: dict[str, tuple[frozenset[str], frozenset[str]]] = {}
for _pair in _OPPOSITES.split("|"):
    _one, _other = map(_keys, _pair.split("/"))
    for _side, _against in ((_one, _other), (_other, _one)):
        for _key in _side:
            _known = OPPOSITES.get(_key, (frozenset(), frozenset()))
            OPPOSITES[_key] = (_known[0] | _side, _known[1] | _against)

# Verbs that mean little without the words after them: "come in", "make easier".
EMPTY_VERBS = _keys("come go make take get give put")
# Between two things, these make their order matter, and those make it free.
DIRECTED = frozenset("to into from before after than over above below under が を から より".split())  # noqa: SIM905
MUTUAL = frozenset({"with"}) | _keys(
    "marry meet border adjoin equal equivalent same match resemble similar near next opposite say call known"
)

NEGATIVE_PREFIXES = ("un", "non", "in", "im", "il", "ir", "dis")
_ORDINARY_ENDINGS = (
    "ing",
    "ly",
    "ed",
    "tion",
    "sion",
    "ment",
    "ness",
    "ity",
    "ive",
    "able",
    "ous",
    "ful",
    "ance",
    "ence",
    "ure",
    "ical",
    "ism",
    "ogy",
    "ers",
    "ors",
    "ions",
    "ies",
    "ents",
    "ists",
    "ages",
)


def is_ordinary(word: str) -> bool:
    """Whether a folded word is likely to be no name, when its capital letter does not tell."""
    key = word_key(word)
    listed = key in LIGHT or key in SYNONYMS or key in OPPOSITES
    return key not in NATIONS and (listed or word.endswith(_ORDINARY_ENDINGS))
