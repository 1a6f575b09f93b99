// PostgreSQL's queries and writes, after "SQL Commands" and "Value Expressions" in its manual.
//
// Each rule gives its node of the syntax tree, so no parse tree is built. The rules are factored so
// that a few tokens decide every choice: a parenthesis is read before it is known to hold a row, a
// join or a query. That must stay so, since ANTLR keeps all that it has looked ahead at for good.
// The helpers that actions call are in TreeBuilder.
parser grammar SqlParser;

options {
  tokenVocab = SqlLexer;
  superClass = TreeBuilder;
}

@header {
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.SetOperation.Kind;
import dev.shardplan.sql.tree.*;
}

statement returns [ParsedStatement.Body v]
  : with (operand queryEnd                               {$v = $queryEnd.v.after($operand.v).under($with.v);}
         | write[$with.v]                                {$v = $write.v;}) EOF
  | operand queryEnd EOF                                 {$v = $queryEnd.v.after($operand.v);}
  | write[List.of()] EOF                                 {$v = $write.v;}
  | createTable EOF                                      {$v = $createTable.v;}
  ;

soleExpression returns [Expr v]
  : expr EOF                                             {$v = $expr.v;}
  ;

// Writes

write[List<Query.Named> shared] returns [Modification v]
  locals [List<Modification.Setting> settings = new ArrayList<>(), List<FromItem> others = List.of()]
  : INSERT INTO table (AS name)?
    (optionalNames query                                 {$v = new Modification.Insert(here(), $shared, $table.v, $optionalNames.v, $query.v);}
    | DEFAULT VALUES                                     {$v = new Modification.Insert(here(), $shared, $table.v, List.of(), emptyRow());})
  | UPDATE target SET setting {$settings.add($setting.v);} (',' setting
                                                         {$settings.add($setting.v);})*
    (FROM fromItems                                      {$others = $fromItems.v;})?
    optionalWhere                                        {$v = new Modification.Change(here(), $shared, $target.v, $settings, $others, $optionalWhere.v);}
  | DELETE FROM target (USING fromItems                  {$others = $fromItems.v;})?
    optionalWhere                                        {$v = new Modification.Change(here(), $shared, $target.v, $settings, $others, $optionalWhere.v);}
  ;

table returns [FromItem.Table v]
  : path                                                 {$v = new FromItem.Table(here(), $path.v);}
  ;

target returns [Modification.Target v] locals [Name as]
  : table (AS? name {$as = $name.v;})?                   {$v = new Modification.Target($table.v, $as);}
  ;

setting returns [Modification.Setting v] locals [List<Expr> values]
  : name assigns cell                                    {$v = new Modification.Setting(here(), List.of($name.v), List.of($cell.v));}
  | names assigns
    (ROW '(' cells ')'                                   {$values = $cells.v;}
    | '(' bareQuery ')'                                  {$values = List.of(new Expr.Subquery(here(), $bareQuery.v));}
    | '(' cells queryEnd ')'                             {$values = continued($cells.v, $queryEnd.v, $queryEnd.start);})
                                                         {$v = new Modification.Setting(here(), $names.v, $values);}
  ;

assigns
  : COMPARATOR                                           {requireEquals($COMPARATOR);}
  ;

cells returns [List<Expr> v = new ArrayList<>()]
  : cell {$v.add($cell.v);} (',' cell                    {$v.add($cell.v);})*
  ;

cell returns [Expr v]
  : expr                                                 {$v = $expr.v;}
  | DEFAULT                                              {$v = new Expr.Default(here());}
  ;

createTable returns [Modification v] locals [Destination to = Destination.distributed()]
  : CREATE TABLE path optionalNames AS query
    (DISTRIBUTED (BY names                               {$to = hashedOn($names.v);}
                 | REPLICATED                            {$to = Destination.replicated();}
                 | RANDOMLY))?
                                                         {$v = new Modification.CreateTable(here(), $path.v, $optionalNames.v, $query.v, $to);}
  ;

// Queries

query returns [Query v]
  : bareQuery                                            {$v = $bareQuery.v;}
  | '(' inner=query ')' queryEnd                         {$v = $queryEnd.v.after($inner.v);}
  ;

bareQuery returns [Query v]
  : with operand queryEnd                                {$v = $queryEnd.v.after($operand.v).under($with.v);}
  | body queryEnd                                        {$v = $queryEnd.v.after($body.v);}
  ;

operand returns [Query v]
  : body                                                 {$v = $body.v;}
  | '(' query ')'                                        {$v = $query.v;}
  ;

// All that may follow a query's first operand.
queryEnd returns [QueryEnd v = new QueryEnd()]
  : (setOperator operand                                 {$v.combine($setOperator.v, $setOperator.all, $operand.v);})*
    (orderBy                                             {$v.order = $orderBy.v;})?
    (limit[$v] offset[$v]? | offset[$v] limit[$v]?)?
  ;

setOperator returns [Kind v, boolean all]
  : (UNION                                               {$v = Kind.UNION;}
    | INTERSECT                                          {$v = Kind.INTERSECTION;}
    | EXCEPT                                             {$v = Kind.DIFFERENCE;})
    kept=(ALL | DISTINCT)?                               {$all = is($kept, ALL);}
  ;

limit[QueryEnd end]
  : LIMIT expr                                           {$end.count = $expr.v;}
  | LIMIT ALL                                            {$end.count = constant(null);}
  | FETCH (FIRST | NEXT)
    ((ROW | ROWS)                                        {$end.count = constant(1L);}
    | expr (ROW | ROWS)                                  {$end.count = $expr.v;})
    (ONLY | WITH TIES                                    {$end.withTies = true;})
  ;

offset[QueryEnd end]
  : OFFSET expr (ROW | ROWS)?                            {$end.offset = $expr.v;}
  ;

with returns [List<Query.Named> v = new ArrayList<>()]
  : WITH RECURSIVE? named[$RECURSIVE != null]            {$v.add($named.v);}
    (',' named[$RECURSIVE != null]                       {$v.add($named.v);})*
  ;

named[boolean isRecursive] returns [Query.Named v]
  : name optionalNames AS (NOT? MATERIALIZED)? '(' query ')'
                                                         {$v = new Query.Named(here(), $name.v, $optionalNames.v, $query.v, $isRecursive);}
  ;

body returns [Query v]
  : select                                               {$v = Query.of(here(), $select.v);}
  | VALUES rows                                          {$v = Query.of(here(), new Query.Values($rows.v));}
  | TABLE path                                           {$v = Query.of(here(), Select.allOf(here(), $path.v));}
  ;

rows returns [List<List<Expr>> v = new ArrayList<>()]
  : '(' cells ')' {$v.add($cells.v);} (',' '(' cells ')' {$v.add($cells.v);})*
  ;

select returns [Select v]
  locals [List<Expr> on = List.of(), List<Select.Item> items = new ArrayList<>(), List<FromItem> from = List.of(),
          Select.GroupBy groups, Expr having, List<Select.NamedWindow> windows = new ArrayList<>()]
  : SELECT (ALL | DISTINCT (ON '(' exprs ')'             {$on = $exprs.v;})?)?
    (item {$items.add($item.v);} (',' item               {$items.add($item.v);})*)?
    (FROM fromItems                                      {$from = $fromItems.v;})?
    optionalWhere
    (groupBy                                             {$groups = $groupBy.v;})?
    (HAVING expr                                         {$having = $expr.v;})?
    (WINDOW namedWindow {$windows.add($namedWindow.v);} (',' namedWindow {$windows.add($namedWindow.v);})*)?
                                                         {$v = new Select($DISTINCT != null, $on, $items, $from, $optionalWhere.v, $groups, $having, $windows);}
  ;

optionalWhere returns [Expr v]
  : (WHERE expr                                          {$v = $expr.v;})?
  ;

item returns [Select.Item v] locals [Name as]
  : '*'                                                  {$v = new Select.Item(new Expr.Star(here(), List.of()), null);}
  | expr (AS label {$as = $label.v;} | bareLabel {$as = $bareLabel.v;})?
                                                         {$v = selected($expr.v, $as);}
  ;

groupBy returns [Select.GroupBy v]
  : GROUP BY kept=(ALL | DISTINCT)? groupings            {$v = new Select.GroupBy(is($kept, DISTINCT), $groupings.v);}
  ;

groupings returns [List<Expr> v = new ArrayList<>()]
  : grouping {$v.add($grouping.v);} (',' grouping        {$v.add($grouping.v);})*
  ;

// ROLLUP and CUBE are read as calls.
grouping returns [Expr v]
  : '(' ')'                                              {$v = new Expr.Row(here(), List.of());}
  | GROUPING SETS '(' groupings ')'                      {$v = call(Select.GroupBy.SETS, $groupings.v);}
  | expr                                                 {$v = $expr.v;}
  ;

orderBy returns [List<SortItem> v = new ArrayList<>()]
  : ORDER BY sortItem {$v.add($sortItem.v);} (',' sortItem {$v.add($sortItem.v);})*
  ;

sortItem returns [SortItem v]
  : expr way=(ASC | DESC)? (NULLS at=(FIRST | LAST))?    {$v = new SortItem($expr.v, is($way, DESC), $at == null ? is($way, DESC) : is($at, FIRST));}
  ;

// FROM

fromItems returns [List<FromItem> v = new ArrayList<>()]
  : fromItem {$v.add($fromItem.v);} (',' fromItem        {$v.add($fromItem.v);})*
  ;

fromItem returns [FromItem v] locals [List<FromItem.Join> joins = new ArrayList<>()]
  : source (join {$joins.add($join.v);})*                {$v = $joins.isEmpty() ? $source.v : new FromItem.Joined(here(), $source.v, $joins);}
  ;

// In "a JOIN b JOIN c ON x ON y", the right side of the first join is the second.
join returns [FromItem.Join v]
  : CROSS JOIN source                                    {$v = new FromItem.Join(here(), JoinType.INNER, $source.v, constant(true), null);}
  | NATURAL joinType source                              {$v = new FromItem.Join(here(), $joinType.v, $source.v, null, null);}
  | joinType fromItem
    (ON expr                                             {$v = new FromItem.Join(here(), $joinType.v, $fromItem.v, $expr.v, null);}
    | USING names                                        {$v = new FromItem.Join(here(), $joinType.v, $fromItem.v, null, $names.v);})
  ;

joinType returns [JoinType v]
  : INNER? JOIN                                          {$v = JoinType.INNER;}
  | LEFT OUTER? JOIN                                     {$v = JoinType.LEFT;}
  | RIGHT OUTER? JOIN                                    {$v = JoinType.RIGHT;}
  | FULL OUTER? JOIN                                     {$v = JoinType.FULL;}
  ;

source returns [FromItem v]
  : unnamedSource                                        {$v = $unnamedSource.v;}
    (AS? name optionalNames                              {$v = aliased($v, $AS != null, $name.v, $optionalNames.v);})?
  ;

unnamedSource returns [FromItem v]
  : path                                                 {$v = new FromItem.Table(here(), $path.v);}
  | LATERAL? callable '(' optionalExprs ')' (WITH ORDINALITY)?
                                                         {$v = new FromItem.Function(here(), $callable.v, $optionalExprs.v, $ORDINALITY != null);}
  | LATERAL '(' query ')'                                {$v = new FromItem.Derived(here(), $query.v, true);}
  | '(' (bareQuery                                       {$v = new FromItem.Derived(here(), $bareQuery.v, false);}
        | fromItem queryEnd                              {$v = continued($fromItem.v, $queryEnd.v, $queryEnd.start);}) ')'
  ;

// Expressions, from the operator that binds most tightly to the one that binds least

expr returns [Expr v]
  : primary                                              {$v = $primary.v;}
  | l=expr '::' type                                     {$v = new Expr.Cast(here(), $l.v, $type.v);}
  | op=('+' | '-') r=expr                                {$v = prefixed($op.text, $r.v);}
  | l=expr COLLATE path                                  {$v = new Expr.Collate(here(), $l.v, $path.v);}
  | l=expr AT TIME ZONE r=expr                           {$v = call("timezone", $r.v, $l.v);}
  | l=expr op='^' r=expr                                 {$v = infix($l.v, $op.text, $r.v);}
  | l=expr op=('*' | '/' | '%') r=expr                   {$v = infix($l.v, $op.text, $r.v);}
  | l=expr op=('+' | '-') r=expr                         {$v = infix($l.v, $op.text, $r.v);}
  | op=SYMBOL r=expr                                     {$v = prefixed($op.text, $r.v);}
  | l=expr symbol r=expr                                 {$v = infix($l.v, $symbol.v, $r.v);}
  | l=expr symbol set                                    {$v = $set.v.of(here(), $l.v, $symbol.v);}
  | l=expr ESCAPE r=expr                                 {$v = infix($l.v, Expr.Operation.ESCAPE, $r.v);}
  | l=expr test r=expr                                   {$v = unchained($test.v.apply($l.v, $r.v), PATTERN_TESTS);}
  | l=expr like set                                      {$v = $set.v.of(here(), $l.v, $like.v);}
  | l=expr NOT? IN '(' inParentheses ')'                 {$v = negated($NOT, in($l.v, $inParentheses.v));}
  | l=expr op=COMPARATOR r=expr                          {$v = unchained(infix($l.v, $op.text, $r.v), COMPARISONS);}
  | l=expr op=COMPARATOR set                             {$v = $set.v.of(here(), $l.v, $op.text);}
  | l=expr IS NOT? DISTINCT FROM r=expr                  {$v = unchained(distinct($l.v, $NOT, $r.v), IS_TESTS);}
  | l=expr truthTest                                     {$v = new Expr.Is(here(), $l.v, $truthTest.isNegated, $truthTest.v);}
  | NOT r=expr                                           {$v = new Expr.Not(here(), $r.v);}
  | l=expr AND r=expr                                    {$v = joined($l.v, true, $r.v);}
  | l=expr OR r=expr                                     {$v = joined($l.v, false, $r.v);}
  ;

// What may stand before the AND of a BETWEEN, or around the IN of a POSITION.
restricted returns [Expr v]
  : primary                                              {$v = $primary.v;}
  | l=restricted '::' type                               {$v = new Expr.Cast(here(), $l.v, $type.v);}
  | op=('+' | '-') r=restricted                          {$v = prefixed($op.text, $r.v);}
  | l=restricted op='^' r=restricted                     {$v = infix($l.v, $op.text, $r.v);}
  | l=restricted op=('*' | '/' | '%') r=restricted       {$v = infix($l.v, $op.text, $r.v);}
  | l=restricted op=('+' | '-') r=restricted             {$v = infix($l.v, $op.text, $r.v);}
  | op=SYMBOL r=restricted                               {$v = prefixed($op.text, $r.v);}
  | l=restricted symbol r=restricted                     {$v = infix($l.v, $symbol.v, $r.v);}
  | l=restricted op=COMPARATOR r=restricted              {$v = unchained(infix($l.v, $op.text, $r.v), COMPARISONS);}
  | l=restricted IS NOT? DISTINCT FROM r=restricted      {$v = unchained(distinct($l.v, $NOT, $r.v), IS_TESTS);}
  ;

symbol returns [String v]
  : op=(SYMBOL | '?')                                    {$v = $op.text.replace("??", "?");}
  | OPERATOR '(' (name '.')? op=(SYMBOL | '?' | COMPARATOR | '+' | '-' | '*' | '/' | '%' | '^') ')'
                                                         {$v = $op.text;}
  ;

test returns [java.util.function.BinaryOperator<Expr> v]
  : like                                                 {$v = like($like.v);}
  | NOT? SIMILAR TO                                      {$v = similar($NOT);}
  | NOT? BETWEEN way=(SYMMETRIC | ASYMMETRIC)? restricted AND
                                                         {$v = between($NOT, is($way, SYMMETRIC), $restricted.v);}
  ;

like returns [String v]
  : NOT? op=(LIKE | ILIKE)                               {$v = ($NOT == null ? "~~" : "!~~") + (is($op, LIKE) ? "" : "*");}
  ;

truthTest returns [Expr.Is.Value v = Expr.Is.Value.NULL, boolean isNegated]
  : IS NOT? word=(NULL | TRUE | FALSE | UNKNOWN)         {$v = valueOf($word); $isNegated = $NOT != null;}
  | ISNULL
  | NOTNULL                                              {$isNegated = true;}
  ;

set returns [Quantifier v]
  : word=(ANY | ALL) '(' inParentheses ')'               {$v = new Quantifier(is($word, ALL), rowOrSole($inParentheses.v));}
  ;

primary returns [Expr v]
  : NUMBER                                               {$v = new Expr.Numeral(here(), $NUMBER.text);}
  | TEXT                                                 {$v = text($TEXT);}
  | TRUE                                                 {$v = constant(true);}
  | FALSE                                                {$v = constant(false);}
  | NULL                                                 {$v = constant(null);}
  | parameter                                            {$v = $parameter.v;}
  | special                                              {$v = $special.v;}
  | nameOrCall {$v = $nameOrCall.v;} (part[$v]           {$v = $part.v;})*
  | '(' inParentheses ')'                                {$v = rowOrSole($inParentheses.v);}
    (OVERLAPS ROW? '(' exprs ')'                         {$v = overlaps($inParentheses.v, $exprs.v);}
    | (part[$v]                                          {$v = $part.v;})*)
  ;

// A query, or the items of a row or a list. "(a) UNION b" goes on from the subquery "(a)".
inParentheses returns [List<Expr> v]
  : bareQuery                                            {$v = List.of(new Expr.Subquery(here(), $bareQuery.v));}
  | exprs queryEnd                                       {$v = continued($exprs.v, $queryEnd.v, $queryEnd.start);}
  ;

parameter returns [Expr v]
  : '?'                                                  {$v = nextParameter();}
  | NUMBERED                                             {$v = numbered($NUMBERED);}
  | ':' label                                            {$v = new Expr.Parameter(here(), $label.v.written());}
  ;

// As in PostgreSQL, "a[:n]" is a slice; a named parameter there needs parentheses.
part[Expr whole] returns [Expr v]
  : '.' label                                            {$v = field($whole, $label.v);}
  | '[' SLICE (to=expr)? ']'                             {$v = slice($whole, null, $to.ctx == null ? null : $to.v);}
  | '[' from=expr
    (']'                                                 {$v = call("subscript", $whole, $from.v);}
    | ':' (to=expr)? ']'                                 {$v = slice($whole, $from.v, $to.ctx == null ? null : $to.v);})
  ;

nameOrCall returns [Expr v]
  : callable
    ('.' '*'                                             {$v = star($callable.v);}
    | typeEnd TEXT                                       {$v = typed($callable.v, $typeEnd.v, $TEXT);}
    | arguments[$callable.v]                             {$v = $arguments.v;}
    |                                                    {$v = reference($callable.v);})
  | columnWord
    ('.' '*'                                             {$v = star(List.of($columnWord.v));}
    |                                                    {$v = reference(List.of($columnWord.v));})
  | word=(LEFT | RIGHT | OVERLAPS) arguments[List.of(name($word))]
                                                         {$v = $arguments.v;}
  ;

arguments[List<Name> function] returns [Expr v]
  locals [List<Expr> values = List.of(), List<SortItem> order = List.of(), List<SortItem> within = List.of(), Expr filter, Window over]
  : '(' ('*'                                             {$values = List.of(new Expr.Star(here(), List.of()));}
        | kept=(ALL | DISTINCT)? exprs                   {$values = $exprs.v;}
          (orderBy                                       {$order = $orderBy.v;})?)? ')'
    (WITHIN GROUP '(' orderBy ')'                        {$within = $orderBy.v;})?
    (FILTER '(' WHERE expr ')'                           {$filter = $expr.v;})?
    (OVER (name {$over = Window.named($name.v);} | window {$over = $window.v;}))?
                                                         {$v = new Expr.Call(atCaller(), $function, $values, is($kept, DISTINCT), $order, $within, $filter, $over);}
  ;

// The forms that have keywords of their own.
special returns [Expr v]
  : caseWhen                                             {$v = $caseWhen.v;}
  | CAST '(' a=expr AS type ')'                          {$v = new Expr.Cast(here(), $a.v, $type.v);}
  | EXISTS '(' query ')'                                 {$v = new Expr.Exists(here(), $query.v);}
  | ARRAY '(' query ')'                                  {$v = new Expr.ArrayOf(here(), $query.v);}
  | ARRAY array                                          {$v = $array.v;}
  | ROW '(' optionalExprs ')'                            {$v = row($optionalExprs.v);}
    (OVERLAPS ROW? '(' exprs ')'                         {$v = overlaps($optionalExprs.v, $exprs.v);})?
  | INTERVAL size TEXT fields                            {$v = new Expr.Cast(here(), text($TEXT), interval($size.v, $fields.v));}
  | INTERVAL NUMBER word=(FIELD_WORD | UNIT_WORD)        {$v = new Expr.Cast(here(), constant($NUMBER.text + " " + $word.text), interval("", ""));}
  | CLOCK_WORD size                                      {$v = new Expr.Clock(here(), name($CLOCK_WORD).text(), $size.v);}
  | EXTRACT '(' (label {$v = constant($label.v.text());} | TEXT {$v = text($TEXT);}) FROM a=expr ')'
                                                         {$v = call("extract", $v, $a.v);}
  | POSITION '(' sought=restricted IN whole=restricted ')'
                                                         {$v = call("position", $whole.v, $sought.v);}
  | OVERLAY '(' a=expr
    (',' exprs                                           {$v = call("overlay", $a.v, $exprs.v);}
    | PLACING b=expr FROM c=expr                         {$v = call("overlay", $a.v, $b.v, $c.v);}
      (FOR d=expr                                        {$v = call("overlay", $a.v, $b.v, $c.v, $d.v);})?) ')'
  | SUBSTRING '(' a=expr
    (',' exprs                                           {$v = call("substring", $a.v, $exprs.v);}
    | FROM b=expr                                        {$v = call("substring", $a.v, $b.v);}
      (FOR c=expr                                        {$v = call("substring", $a.v, $b.v, $c.v);})?
    | FOR c=expr                                         {$v = call("substring", $a.v, constant(1L), $c.v);}
      (FROM b=expr                                       {$v = call("substring", $a.v, $b.v, $c.v);})?) ')'
  | TRIM '(' side=(BOTH | LEADING | TRAILING)?
    (FROM exprs                                          {$v = trim($side, $exprs.v, List.of());}
    | first=exprs                                        {$v = trim($side, $first.v, List.of());}
      (FROM exprs                                        {$v = trim($side, $exprs.v, $first.v);})?) ')'
  ;

caseWhen returns [Expr v] locals [Expr subject, List<Expr> tests = new ArrayList<>(), List<Expr> results = new ArrayList<>(), Expr otherwise]
  : CASE (expr                                           {$subject = $expr.v;})?
    (WHEN expr {$tests.add($expr.v);} THEN expr          {$results.add($expr.v);})+
    (ELSE expr                                           {$otherwise = $expr.v;})?
    END                                                  {$v = new Expr.Case(here(), $subject, $tests, $results, $otherwise);}
  ;

array returns [Expr v] locals [List<Expr> items = new ArrayList<>()]
  : '[' (exprs {$items = $exprs.v;} | inner=array {$items.add($inner.v);} (',' inner=array {$items.add($inner.v);})*)? ']'
                                                         {$v = call("array", $items);}
  ;

exprs returns [List<Expr> v = new ArrayList<>()]
  : expr {$v.add($expr.v);} (',' expr                    {$v.add($expr.v);})*
  ;

optionalExprs returns [List<Expr> v = List.of()]
  : (exprs                                               {$v = $exprs.v;})?
  ;

// Windows

namedWindow returns [Select.NamedWindow v]
  : name AS window                                       {$v = new Select.NamedWindow($name.v, $window.v);}
  ;

window returns [Window v] locals [Name base, List<Expr> partition = List.of(), List<SortItem> order = List.of(), Window.Extent extent]
  : '(' (name                                            {$base = $name.v;})??
    (PARTITION BY exprs                                  {$partition = $exprs.v;})?
    (orderBy                                             {$order = $orderBy.v;})?
    (frame                                               {$extent = $frame.v;})? ')'
                                                         {$v = new Window($base, true, $partition, $order, $extent);}
  ;

frame returns [Window.Extent v] locals [Window.Bound last = Window.Bound.CURRENT_ROW]
  : unit=(ROWS | RANGE | GROUPS) (BETWEEN first=bound AND second=bound {$last = $second.v;} | first=bound) exclusion
                                                         {$v = new Window.Extent(unitOf($unit), $first.v, $last, $exclusion.v);}
  ;

bound returns [Window.Bound v]
  : UNBOUNDED PRECEDING                                  {$v = new Window.Bound(Frame.Direction.UNBOUNDED_PRECEDING, null);}
  | UNBOUNDED FOLLOWING                                  {$v = new Window.Bound(Frame.Direction.UNBOUNDED_FOLLOWING, null);}
  | CURRENT ROW                                          {$v = Window.Bound.CURRENT_ROW;}
  | expr way=(PRECEDING | FOLLOWING)                     {$v = new Window.Bound(is($way, FOLLOWING) ? Frame.Direction.FOLLOWING : Frame.Direction.PRECEDING, $expr.v);}
  ;

exclusion returns [Frame.Exclusion v = Frame.Exclusion.NO_OTHERS]
  : (EXCLUDE (CURRENT ROW                                {$v = Frame.Exclusion.CURRENT_ROW;}
             | GROUP                                     {$v = Frame.Exclusion.GROUP;}
             | TIES                                      {$v = Frame.Exclusion.TIES;}
             | NO OTHERS))?
  ;

// Types

type returns [TypeName v]
  : (INTERVAL size fields                                {$v = interval($size.v, $fields.v);}
    | path (typeEnd                                      {$v = new TypeName($path.v, $typeEnd.v, "", 0);}
           | members                                     {$v = new TypeName($path.v, $members.v, "", 0);}))
    (ARRAY ('[' NUMBER ']')? {$v = $v.array();} | ('[' NUMBER? ']' {$v = $v.array();})*)
  ;

// As in "double PRECISION", "character VARYING(3)" and "timestamp(3) WITH TIME ZONE".
typeEnd returns [String v]
  : (PRECISION | VARYING)? size ((WITH | WITHOUT) TIME ZONE)?
                                                         {$v = wordsSince($start);}
  ;

// Those of an enum, a struct or a map, which are left to Type.parse.
members returns [String v]
  : '(' (label | TEXT) (label | TEXT | ',' | '.' | '[' | ']' | '(' NUMBER (',' NUMBER)? ')' | members)* ')'
                                                         {$v = wordsSince($start);}
  ;

size returns [String v]
  : ('(' NUMBER (',' NUMBER)? ')')?                      {$v = wordsSince($start);}
  ;

fields returns [String v]
  : (FIELD_WORD (TO FIELD_WORD)? size | UNIT_WORD)?      {$v = wordsSince($start);}
  ;

// Names

path returns [List<Name> v = new ArrayList<>(2)]
  : name {$v.add($name.v);} ('.' label                   {$v.add($label.v);})*
  ;

names returns [List<Name> v = new ArrayList<>()]
  : '(' name {$v.add($name.v);} (',' name {$v.add($name.v);})* ')'
  ;

optionalNames returns [List<Name> v = List.of()]
  : (names                                               {$v = $names.v;})?
  ;

// A path that a function or a type may have.
callable returns [List<Name> v = new ArrayList<>(2)]
  : (freeWord {$v.add($freeWord.v);} | columnWord '.' label {$v.add($columnWord.v); $v.add($label.v);})
    ('.' label                                           {$v.add($label.v);})*
  ;

name returns [Name v]
  : freeWord                                             {$v = $freeWord.v;}
  | columnWord                                           {$v = $columnWord.v;}
  ;

freeWord returns [Name v]
  : word=( WORD | QUOTED_NAME | AT | BY | CURRENT | ESCAPE | EXCLUDE | FILTER | FIRST | FOLLOWING | GROUPING
         | GROUPS | LAST | MATERIALIZED | NEXT | NO | NULLS | OPERATOR | ORDINALITY | OTHERS | OVER
         | PARTITION | PRECEDING | PRECISION | RANGE | RECURSIVE | ROWS | SETS | TIES | TIME | UNBOUNDED
         | UNKNOWN | VARYING | WITHIN | WITHOUT | ZONE | FIELD_WORD | UNIT_WORD | DELETE | DISTRIBUTED
         | INSERT | RANDOMLY | REPLICATED | SET | UPDATE)
                                                         {$v = name($word);}
  ;

// Before a parenthesis, each starts a form of its own.
columnWord returns [Name v]
  : word=(BETWEEN | EXISTS | EXTRACT | INTERVAL | OVERLAY | POSITION | ROW | SUBSTRING | TRIM | VALUES)
                                                         {$v = name($word);}
  ;

// A column's alias, where AS is left out.
bareLabel returns [Name v]
  : name                                                 {$v = $name.v;}
  | word=( ALL | AND | ANY | ASC | ASYMMETRIC | BOTH | CASE | CAST | COLLATE | DESC | DISTINCT | ELSE | END
         | FALSE | IN | LATERAL | LEADING | NOT | NULL | ONLY | OR | PLACING | SELECT | SYMMETRIC | TABLE
         | THEN | TRAILING | TRUE | USING | WHEN | CROSS | FULL | ILIKE | INNER | IS | JOIN | LEFT | LIKE
         | NATURAL | OUTER | RIGHT | SIMILAR | DEFAULT | CLOCK_WORD | RESERVED_WORD)
                                                         {$v = name($word);}
  ;

// After AS or a dot, any word is a name.
label returns [Name v]
  : bareLabel                                            {$v = $bareLabel.v;}
  | word=( ARRAY | AS | EXCEPT | FETCH | FOR | FROM | GROUP | HAVING | INTERSECT | ISNULL | LIMIT | NOTNULL
         | OFFSET | ON | ORDER | OVERLAPS | TO | UNION | WHERE | WINDOW | WITH | CREATE | INTO | CLAUSE_WORD)
                                                         {$v = name($word);}
  ;
