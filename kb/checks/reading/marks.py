"""Words that negate or qualify what stands beside them."""

from kb.checks.reading.vocabulary import word_key

# Mark -> phrases ("_" for a space). The longest phrase wins, so "no more than" is not a negation.
# Marks under "" carry no force.
_ENGLISH = {
    "": """not_only not_just no_matter whether_or_not or_not no_doubt as_well_as more_or_less at_all
        first_and_only one_and_only as_if if_any of_all all_but after_all if_not not_to_mention even_if""",
    "not": """not no never neither nor none nothing nobody nowhere cannot without no_longer no_one
        failed_to fails_to fail_to unable_to refused_to refuses_to yet_to incapable_of denied_that denies_that
        false_that myth_that
        nicht kein keine keinen keiner nie niemals ohne pas jamais aucun aucune sans nunca não niet geen
        не нет никогда без""",
    "may": """may might could possibly perhaps maybe probably likely presumably potentially apparently
        seemingly seems seem seemed appears_to appear_to appeared_to is_expected_to are_expected_to""",
    "alleged": """allegedly alleged reportedly supposedly purportedly reputedly rumoured rumored is_said_to
        are_said_to was_said_to is_thought_to are_thought_to was_thought_to is_believed_to are_believed_to
        was_believed_to were_believed_to claims_that claimed_that claims_to claimed_to""",
    "must": "must shall have_to has_to",
    "should": "should ought_to",
    "at most": """up_to at_most no_more_than not_more_than a_maximum_of as_many_as as_much_as no_later_than
        not_exceed not_exceeding or_less or_fewer or_lower or_earlier or_below""",
    "under": "less_than fewer_than",
    "at least": """at_least no_less_than not_less_than no_fewer_than a_minimum_of no_earlier_than or_more
        or_higher or_later or_greater or_above or_newer and_above and_later""",
    "over": "more_than greater_than in_excess_of upwards_of",
    "about": "approximately roughly circa an_estimated approx",
    "almost": "almost nearly virtually",
    "only": "only solely exclusively",
    "if": "if provided_that as_long_as so_long_as on_condition_that",
    "unless": "unless except excluding apart_from other_than",
    "often": """often usually typically generally commonly frequently normally mostly mainly largely primarily
        predominantly in_general in_most_cases""",
    "sometimes": "sometimes occasionally at_times in_some_cases partly partially in_part",
    "rarely": "rarely seldom hardly scarcely barely",
    "always": "always invariably entirely completely",
    "all": "all every",
    "some": "some",
    "most": "most_of the_majority_of a_majority_of",
}
ENGLISH = {tuple(phrase.split("_")): mark for mark, phrases in _ENGLISH.items() for phrase in phrases.split()}
# Qualifiers only when a figure follows.
BEFORE_FIGURE = {"about": "about", "around": "about", "some": "about", "over": "over", "above": "over"}
BEFORE_FIGURE |= {"under": "under", "below": "under", "exceeding": "over", "within": "at most"}
# Beside these, "over three weeks" is more than three weeks.
BESIDE_DURATION = frozenset(
    """for in of after by at is are was were be been just well aged take takes took taken last lasts lasted
    spend spends spent wait waits waited ago old later earlier before long""".split()  # noqa: SIM905
)

# Figures are blanked out with NUL before these are matched.
JAPANESE = {
    "": "できるだけ|に(?:とど|留)まらず|"
    "だけで(?:は)?なく|のみならず|ばかりでなく|に(?:も)?(?:かか|関"
    "|拘)わらず|を問わず|少なくない|間もなく|まもなく"
    "|(?:ほか|他)ならない|に(?:過|す)ぎ(?:ない|ません|ず)|に違いない|少な(?:い|く(?!とも)"
    "|かっ)|危ない|まず|わずか|必ず(?!しも)"
    "|いずれ|ずつ|ずれ|ずっと|はず|欠かせ(?:ない|ません)|なければ(?!な|い)|ないと(?!き|い|さ|す|し|思|考|言)",
    "must": "な(?:ければ|くては|いと)(?:ならない|なりません|いけない|いけません|ならず"
    "|ならなかった)|ざるを[得え](?:ない|ません|なかった)",
    "may": "かもしれ(?:ない|ません)|可能性が(?:ある|あり|高)|おそらく|恐らく|[恐おそ]+れがあ[るり]",
    "sometimes": "(?:こと|場合|ケース)[がも]あ[るり]",
    "not": "(?<!おこ|そこ|まか|おぎ)(?<![行伴損])な(?:い|かっ|く(?![なす]))|ません|無(?:い|く|かっ)"
    "|(?<=[かがさたなばまらわれせきえけめてじ])ず|(?<=[ぁ-ん])なし",
    "at most": "(?:最大|最高|最長)で?(?=約?\\0)|(?<=\\0)以下|以下(?![のにはを、])|以内",
    "under": "未満",
    "at least": "少なくとも|最低で?(?=\\0)|(?<=[^。、\\s])以上",
    "about": "(?:(?<![条契規制予節要集誓公])約|およそ)(?= ?\\0)",
    "almost": "ほぼ",
    "only": "のみ|だけ",
}
CHINESE = {"not": "[不没沒未]", "may": "可能", "at most": "最多", "at least": "至少", "about": "大约"}
# Japanese marks that follow what they qualify.
TRAILING = (
    "な",
    "ま",
    "無",
    "ず",
    "ざ",
    "かも",
    "可能性",
    "恐れ",
    "おそれ",
    "こと",
    "場合",
    "以",
    "未満",
    "のみ",
    "だけ",
)

_HEDGES = """can possible possibility probable potential suggest believe think thought expect estimate
appear seem suspect perhaps risk chance would sometimes"""
_SAYING = """claim say said report according allege accuse believe suspect state argue suggest thought
    consider rumour"""
_DENIAL = """lack fail refuse deny reject prohibit forbid ban prevent avoid exclude omit ignore skip
absent absence free impossible instead rather stop cease disable disallow remove miss optional little
few regardless independent empty zero suppress discourage against false decline neglect bar exempt below
outside invalid illegal leave block until cancel suspend halt waive"""
_OFTEN = """often usually typically generally commonly common usual typical frequent most many main
primary tend normal general widely chiefly principally regularly majority default"""
_LIMIT = "maximum max limit cap most ceiling peak exceed reach until by within"
# Mark -> other marks (with "~") and plain words that can say the same in a rewording.
_ALIKE = {
    "not": f"~rarely ~unless ~only {_DENIAL} 不 非 無 未 否 禁 欠 難 避 防 除 失 異 困 止 限 拒 皆 別",
    "may": f"""~alleged ~sometimes ~often {_HEDGES} allow permit optional option able let free
        可 能 得 場 考 思 推 恐""",
    "alleged": f"~may {_SAYING}",
    "must": "require need mandatory necessary obligatory oblige compulsory requirement force 必 要 義",
    "should": """need recommend advise encourage expect suggest prefer ask urge best discourage advice meant
        intend""",
    "at most": f"~under {_LIMIT} 限 最 超 下 内",
    "under": "~at_most ~almost below under less fewer lower smaller short 下 満",
    "at least": "~over minimum min least from since onward later 超 最 上",
    "over": "~at_least exceed above over more greater beyond surpass top larger longer higher",
    "about": "~almost about around estimate approximate close near c ca average 程 頃 前 推 ほど くらい",
    "almost": "~about ~under ~most close near practically essentially most ほとんど",
    "only": """~unless ~not just alone sole single limit restrict exclusive mere merely but confine require
        限 唯 しか""",
    "if": """~unless ~may when whenever where case provide condition assume once given with for whether
        otherwise that which whose who while upon after require depend any""",
    "unless": "~if ~not ~only but besides aside save exclude exception until otherwise default",
    "often": f"~sometimes ~most ~may {_OFTEN}",
    "sometimes": "~often ~may ~some can occasional part partial also 可 場 時 得 多 恐 因 例 やすい",
    "rarely": "~not rare uncommon infrequent few little unusual",
    "always": "~all whole entire complete full fully total totally regardless any constant wholly",
    "all": "~always each any whole entire everything everyone both throughout total full universal",
    "some": "~sometimes ~may ~often a several certain few number various part many other portion one can",
    "most": "~often most majority much bulk many",
}
# Mark -> the keys of the tokens that can stand for it.
ALIKE = {
    mark: frozenset(
        key for word in words.split() for key in (f"~{mark}", word.replace("_", " "), word_key(word))
    )
    for mark, words in _ALIKE.items()
}

BOUNDS = frozenset({"at most", "under", "at least", "over", "about"})
# Leaving these out makes a statement claim more than its source does.
MUST_KEEP = frozenset(_ALIKE) - {"always", "all"}
