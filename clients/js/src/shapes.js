/** Names for the API's shapes, which are generated from the server's description. */

/** @typedef {import("../types/api.js").components["schemas"]} Schemas */
/** @typedef {Schemas["Analysis"]} Analysis */
/** @typedef {Schemas["Board"]} Board */
/** @typedef {Schemas["Bot"]} Bot */
/** @typedef {Schemas["Change"]} Change */
/** @typedef {Schemas["ClosedMonth"]} ClosedMonth */
/** @typedef {Schemas["FullProfile"]} FullProfile */
/** @typedef {Schemas["Event"]} Event */
/** @typedef {Schemas["Game"]} Game */
/** @typedef {Schemas["GameFinished"]} GameFinished */
/** @typedef {Schemas["Hint"]} Hint */
/** @typedef {Schemas["Invitation"]} Invitation */
/** @typedef {Schemas["Me"]} Me */
/** @typedef {Schemas["MeChange"]} MeChange */
/** @typedef {Schemas["Player"]} Player */
/** @typedef {Schemas["Problem"]} Problem */
/** @typedef {Schemas["Profile"]} Profile */
/** @typedef {Schemas["Site"]} Site */
/** @typedef {Schemas["Pool"]} Pool */
/** @typedef {Schemas["Rating"]} Rating */
/** @typedef {Schemas["FinishedGame"]} FinishedGame */
/** @typedef {Schemas["NamedBoard"]} NamedBoard */
/** @typedef {Schemas["NamedBoardInfo"]} NamedBoardInfo */
/** @typedef {Schemas["RatingBoard"]} RatingBoard */
/** @typedef {Schemas["TournamentEvents"]["items"][number]} TournamentEvent */
/** @typedef {Schemas["Tournament"]} Tournament */
/** @typedef {Schemas["TournamentSummary"]} TournamentSummary */
/** @typedef {Schemas["RatingChange"]} RatingChange */
/** @typedef {Schemas["Row"]} Row */
/** @typedef {Schemas["Rules"]} Rules */
/** @typedef {Schemas["Search"]} Search */
/** @typedef {Schemas["Seat"]} Seat */
/** @typedef {Schemas["Turn"]} Turn */

export {};
