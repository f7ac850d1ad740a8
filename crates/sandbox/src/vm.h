/*
** Lua's user header (LUA_USER_H): every file of Lua's unchanged source includes it, and first
** defines its own name, such as lvm_c. It gives the interpreter four things that its API does not:
** a poll for the time limit, results that depend on no platform or locale, the order in which
** objects were made, and a collection on demand. vm.rs is the Rust side.
**
** A macro named like one of Lua's functions wraps the calls to it in one file. The tests in
** tests/outside/safety.rs and tests/lua/sandbox.lua fail if one of them loses its effect.
*/

#include <math.h>
#include <stdint.h>

/* Raises an error if the state has been interrupted. */
void dps_lua_poll(lua_State *L);

/* Runs a full collection, but no finalizer. */
void dps_lua_collect(lua_State *L);

/* Maths, from the libm crate. What IEEE 754 fixes (sqrt, fmod, floor, ldexp) is left alone. */

#if defined(lvm_c) || defined(lobject_c) || defined(lmathlib_c)
double dps_lua_acos(double), dps_lua_asin(double), dps_lua_atan2(double, double);
double dps_lua_cos(double), dps_lua_cosh(double), dps_lua_exp(double), dps_lua_log(double);
double dps_lua_log10(double), dps_lua_log2(double), dps_lua_pow(double, double);
double dps_lua_sin(double), dps_lua_sinh(double), dps_lua_tan(double), dps_lua_tanh(double);
#define acos dps_lua_acos
#define asin dps_lua_asin
#define atan2 dps_lua_atan2
#define cos dps_lua_cos
#define cosh dps_lua_cosh
#define exp dps_lua_exp
#define log dps_lua_log
#define log10 dps_lua_log10
#define log2 dps_lua_log2
#define pow dps_lua_pow
#define sin dps_lua_sin
#define sinh dps_lua_sinh
#define tan dps_lua_tan
#define tanh dps_lua_tanh
#endif

#if defined(lmathlib_c) /* Lua takes Windows for C89, and would work out `math.log(x, 2)` without log2. */
#undef LUA_USE_C89
#endif

/* Text, as in the C locale, whichever one the embedding program has set. */

#if defined(lvm_c)
#define strcoll strcmp
#endif

#if defined(lstrlib_c) || defined(lbaselib_c)
#undef isalnum
#undef isalpha
#undef iscntrl
#undef tolower
#undef toupper
#define isalpha(c) ((unsigned)((c) | 32) - 'a' < 26)
#define isalnum(c) (isalpha(c) || isdigit(c))
#define iscntrl(c) ((c) < 32 || (c) == 127)
#define tolower(c) ((unsigned)(c) - 'A' < 26 ? (c) + 32 : (c))
#define toupper(c) ((unsigned)(c) - 'a' < 26 ? (c) - 32 : (c))
#endif

#if defined(lobject_c) || defined(lstrlib_c)
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* snprintf for one float. The sign of a NaN differs between processors, so none is shown. */
static int dps_format_float(char *text, size_t size, const char *format, ...) {
  const char *point = localeconv()->decimal_point;
  char *found;
  double x;
  int length;
  va_list arguments;
  va_start(arguments, format);
  x = va_arg(arguments, double);
  va_end(arguments);
  length = snprintf(text, size, format, x == x ? x : copysign(NAN, 1));
  if (*point != '.' && (found = strstr(text, point)) != NULL) {
    const char *rest = found + strlen(point);
    length -= (int)(rest - found - 1);
    *found = '.';
    memmove(found + 1, rest, strlen(rest) + 1);
  }
  return length;
}

#undef l_sprintf
#define l_sprintf(text, size, format, x) \
  (strchr("aAeEfgG", (format)[strlen(format) - 1]) ? dps_format_float(text, size, format, x) \
                                                   : snprintf(text, size, format, x))

double dps_lua_parse_decimal(const char *text, char **end);
#undef lua_str2number
#define lua_str2number dps_lua_parse_decimal
#undef lua_strx2number /* Lua then reads hexadecimal floats itself. */
#undef lua_getlocaledecpoint
#define lua_getlocaledecpoint() '.'
#endif

/* The standard library: the loops that can take more than one pass over their input. */

#if defined(lstrlib_c) /* `format`, with one long string many times over. */
#define luaL_tolstring(L, index, length) (dps_lua_poll(L), luaL_tolstring(L, index, length))
#endif

#if defined(lmathlib_c) /* `min` and `max`, likewise. */
#define lua_compare(L, a, b, op) (dps_lua_poll(L), lua_compare(L, a, b, op))
#endif

#if defined(loslib_c) /* Each field of `date`. */
#define luaL_prepbuffsize(buffer, size) (dps_lua_poll((buffer)->L), luaL_prepbuffsize(buffer, size))
#endif

#if defined(ltablib_c) /* Each of its loops reads an element. */
#define lua_geti(L, index, n) (dps_lua_poll(L), lua_geti(L, index, n))
#endif

#if defined(lbaselib_c) /* The reader of `load`. */
#define lua_callk(L, ...) (dps_lua_poll(L), lua_callk(L, __VA_ARGS__))
#endif

#if defined(lauxlib_c) /* A string buffer, unlike all else in Lua, fails without collecting first. */
static void *dps_resize(lua_State *L, lua_Alloc resize, void *data, void *block, size_t old, size_t size) {
  void *result = resize(data, block, old, size);
  if (result != NULL || size == 0) return result;
  dps_lua_collect(L);
  return resize(data, block, old, size);
}
#define allocf(...) dps_resize(L, allocf, __VA_ARGS__)
#endif

/* The core. lopcodes.c arrives here from the middle of the headers below, and needs none of this. */

#if defined(LUA_CORE) && !defined(lopcodes_c)

#define luai_makeseed(L) dps_open(L)
#define luai_userstatethread(L, thread) ((thread)->serial = ++G(L)->last_serial)
#define luai_threadyield(L) dps_poll_here() /* After a concatenation or a constructor. */

/* New fields. Tables, functions and threads all have a `gclist`, and the global state a `ud_warn`. */
#define gclist gclist; uint64_t serial
#define ud_warn ud_warn; uint64_t last_serial; const volatile unsigned char *interrupted
#include "lstate.h"
#undef gclist
#undef ud_warn

#include "lcode.h"
#include "ldebug.h"
#include "ldo.h"
#include "lgc.h"
#include "ltable.h"
#include "lvm.h"

/* A spare bit of Table.flags: every key that was added since it was set is in the list of added.rs. */
#define DPS_NO_NEW_KEYS (1 << 6)

/* Returns the seed of string hashes. It is fixed, as it can decide `#` of a table with holes. */
static inline unsigned dps_open(lua_State *L) {
  static const unsigned char never = 0;
  G(L)->interrupted = &never;
  G(L)->last_serial = L->serial = 0;
  return 0;
}

/* The flag is a Rust AtomicBool. Microsoft's compiler makes a volatile load atomic. */
static inline int dps_is_interrupted(lua_State *L) {
#if defined(__EMSCRIPTEN__) /* No thread sets it there. Rust looks at the clock, if it is asked often enough. */
  int dps_lua_is_set(const volatile unsigned char *flag);
  static unsigned polls;
  return *G(L)->interrupted || (++polls % 4 == 0 && dps_lua_is_set(G(L)->interrupted));
#elif defined(__GNUC__)
  return (int)__builtin_expect(__atomic_load_n(G(L)->interrupted, __ATOMIC_RELAXED), 0);
#else
  return *G(L)->interrupted;
#endif
}

l_noret dps_lua_raise(lua_State *L);

static inline void dps_poll(lua_State *L) {
  if (dps_is_interrupted(L)) dps_lua_raise(L);
}

int dps_lua_list_key(lua_State *L, Table *t, const TValue *key);

static inline void dps_note_store(lua_State *L, Table *t, const TValue *key, const TValue *old, const TValue *value) {
  if (t->flags & DPS_NO_NEW_KEYS && isempty(old) && !ttisnil(value) && !dps_lua_list_key(L, t, key))
    t->flags &= ~DPS_NO_NEW_KEYS;
}

#if defined(ltable_c) || defined(lfunc_c)
static inline GCObject *dps_number(lua_State *L, int type, GCObject *object) {
  if (type == LUA_VTABLE) gco2t(object)->serial = ++G(L)->last_serial;
  if (novariant(type) == LUA_TFUNCTION) gco2cl(object)->c.serial = ++G(L)->last_serial;
  return object;
}
#define luaC_newobj(L, type, size) dps_number(L, type, luaC_newobj(L, type, size))
#endif

#if defined(ltm_c) || defined(lfunc_c) /* Metamethods, `__close` included. */
#define luaD_call(L, ...) (dps_poll(L), luaD_call(L, __VA_ARGS__))
#define luaD_callnoyield(L, ...) (dps_poll(L), luaD_callnoyield(L, __VA_ARGS__))
#endif

#if defined(lparser_c) /* Each token, and each `goto` that a label resolves. */
#define luaK_patchlist(fs, list, target) (dps_poll((fs)->ls->L), luaK_patchlist(fs, list, target))
#define luaX_next(lexer) (dps_poll((lexer)->L), luaX_next(lexer))
#endif

#if defined(lvm_c)
/* The interpreter's loop has a local `pc`, which gives the error its line. Elsewhere it is saved. */
static const Instruction *const pc = NULL;
static l_noret dps_raise_at(lua_State *L, const Instruction *next) {
  if (next != NULL) L->ci->u.l.savedpc = next;
  dps_lua_raise(L);
}
#define dps_poll_here() (dps_is_interrupted(L) ? dps_raise_at(L, pc) : (void)0)

/* Every comparison, jump and turn of a `for` decodes one of these operands. */
static inline int dps_condition(Instruction i) { return GETARG_k(i); }
static inline int dps_jump(Instruction i) { return GETARG_sJ(i); }
static inline int dps_loop(Instruction i) { return GETARG_Bx(i); }
#undef GETARG_k
#undef GETARG_sJ
#undef GETARG_Bx
#define GETARG_k(i) (dps_poll_here(), dps_condition(i))
#define GETARG_sJ(i) (dps_poll_here(), dps_jump(i))
#define GETARG_Bx(i) (dps_poll_here(), dps_loop(i))

/* Calls. The poll after a C function is what keeps `pcall` from catching the error. */
static inline CallInfo *dps_call(lua_State *L, StkId function, int results) {
  CallInfo *callee = (dps_poll(L), luaD_precall(L, function, results));
  if (callee == NULL) dps_poll(L);
  return callee;
}
static inline int dps_tail_call(lua_State *L, CallInfo *ci, StkId function, int count, int delta) {
  int results = (dps_poll(L), luaD_pretailcall(L, ci, function, count, delta));
  if (results >= 0) dps_poll(L);
  return results;
}
#define luaD_precall dps_call
#define luaD_pretailcall dps_tail_call

/* A key may be a long string to compare. */
#define luaH_get(t, key) (dps_poll_here(), luaH_get(t, key))

/* A string that stands for a number is read where nothing can poll, so its length is limited. */
static inline size_t dps_read_number(const char *text, TValue *number) {
  size_t length = 0;
  while (text[length] != 0)
    if (++length > 1024) return 0;
  return luaO_str2num(text, number);
}
#define luaO_str2num dps_read_number

#define luaH_finishset(L, t, key, slot, value) \
  (dps_note_store(L, t, key, slot, value), luaH_finishset(L, t, key, slot, value))
#endif

#if defined(lapi_c)
const char dps_lua_cache_key = 0;

/* Appends to the table's list of added keys, if it has one with room. Nothing is allocated. */
int dps_lua_list_key(lua_State *L, Table *t, const TValue *key) {
  TValue wanted;
  const TValue *found;
  Table *added;
  lua_Integer count, whole;
  if (ttisnil(key) || (ttisfloat(key) && luai_numisnan(fltvalue(key)))) return 0;
  setpvalue(&wanted, (void *)&dps_lua_cache_key);
  found = luaH_get(hvalue(&G(L)->l_registry), &wanted);
  sethvalue(L, &wanted, t);
  if (ttistable(found)) found = luaH_get(hvalue(found), &wanted);
  if (ttistable(found)) found = luaH_getint(hvalue(found), 2); /* ADDED in traversal.rs */
  if (!ttistable(found)) return 0;
  added = hvalue(found);
  count = ivalue(&added->array[0]);
  if (count + 2 >= (lua_Integer)luaH_realasize(added)) return 0;
  setobj2t(L, &added->array[count + 2], key);
  if (ttisfloat(key) && luaV_flttointeger(fltvalue(key), &whole, F2Ieq)) setivalue(&added->array[count + 2], whole);
  setivalue(&added->array[0], count + 1);
  luaC_barrierback(L, obj2gco(added), key);
  return 1;
}

static inline void dps_set(lua_State *L, Table *t, const TValue *key, TValue *value) {
  if (t->flags & DPS_NO_NEW_KEYS) dps_note_store(L, t, key, luaH_get(t, key), value);
  luaH_set(L, t, key, value);
}

static inline void dps_set_integer(lua_State *L, Table *t, lua_Integer index, TValue *value) {
  TValue key;
  setivalue(&key, index);
  if (t->flags & DPS_NO_NEW_KEYS) dps_note_store(L, t, &key, luaH_getint(t, index), value);
  luaH_setint(L, t, index, value);
}
#define luaH_set dps_set
#define luaH_setint dps_set_integer

/* The functions that vm.rs declares and describes. */

l_noret dps_lua_raise(lua_State *L) {
  if (isLua(L->ci) && L->top.p < L->ci->top.p) L->top.p = L->ci->top.p;
  luaG_runerror(L, "interrupted");
}

void dps_lua_poll(lua_State *L) { dps_poll(L); }

void dps_lua_watch(lua_State *L, const unsigned char *flag) { G(L)->interrupted = flag; }

const volatile unsigned char *dps_lua_flag(lua_State *L) { return G(L)->interrupted; }

void dps_lua_collect(lua_State *L) {
  if (!G(L)->gcstopem) luaC_fullgc(L, 1);
}

int dps_lua_is_finalizing(lua_State *L) { return (G(L)->gcstp & GCSTPGC) != 0; }

typedef struct {
  enum { DPS_INTEGER, DPS_FLOAT, DPS_STRING, DPS_BOOLEAN, DPS_ADDRESS, DPS_OBJECT } kind;
  union { lua_Integer integer; lua_Number number; uint64_t bits; } as;
  const char *text;
} dps_Key;

static inline void dps_describe(const TValue *value, dps_Key *key) {
  key->kind = DPS_OBJECT;
  key->text = NULL;
  switch (ttypetag(value)) {
    case LUA_VNUMINT: key->kind = DPS_INTEGER; key->as.integer = ivalue(value); break;
    case LUA_VNUMFLT: key->kind = DPS_FLOAT; key->as.number = fltvalue(value); break;
    case LUA_VSHRSTR: case LUA_VLNGSTR:
      key->kind = DPS_STRING; key->as.bits = tsslen(tsvalue(value)); key->text = getstr(tsvalue(value)); break;
    case LUA_VFALSE: case LUA_VTRUE: key->kind = DPS_BOOLEAN; key->as.bits = ttistrue(value); break;
    case LUA_VTABLE: key->as.bits = hvalue(value)->serial; break;
    case LUA_VLCL: case LUA_VCCL: key->as.bits = clvalue(value)->c.serial; break;
    case LUA_VTHREAD: key->as.bits = thvalue(value)->serial; break;
    case LUA_VLCF: key->kind = DPS_ADDRESS; key->as.bits = (uintptr_t)fvalue(value); break;
    default: key->kind = DPS_ADDRESS; key->as.bits = (uintptr_t)value->value_.p;
  }
}

/* A table's slots are its array and then its nodes. Gives the value in one, and sets its key. */
static inline const TValue *dps_entry(const Table *t, size_t array_size, size_t slot, TValue *key) {
  const Node *node;
  if (slot < array_size) {
    setivalue(key, slot + 1);
    return &t->array[slot];
  }
  node = gnode(t, slot - array_size);
  key->value_ = keyval(node);
  key->tt_ = keytt(node);
  return gval(node);
}

void dps_lua_top_key(lua_State *L, dps_Key *key) { dps_describe(s2v(L->top.p - 1), key); }

size_t dps_lua_array_size(const Table *t) { return luaH_realasize(t); }

size_t dps_lua_node_count(const Table *t) { return allocsizenode(t); }

size_t dps_lua_next_key(const Table *t, size_t array_size, size_t slot, dps_Key *key) {
  TValue found;
  for (; slot < array_size + allocsizenode(t); slot++) {
    if (isempty(dps_entry(t, array_size, slot, &found))) continue;
    dps_describe(&found, key);
    return slot + 1;
  }
  return 0;
}

void dps_lua_push_key(lua_State *L, const Table *t, size_t array_size, size_t slot) {
  dps_entry(t, array_size, slot, s2v(L->top.p));
  L->top.p++;
}

size_t dps_lua_count_keys(const Table *t, int *is_sequence) {
  size_t slot, count = 0, array_size = luaH_realasize(t);
  lua_Unsigned highest = 0;
  for (slot = 0; slot < array_size; slot++)
    if (!isempty(&t->array[slot])) count++, highest = slot + 1;
  for (slot = 0; slot < (size_t)allocsizenode(t); slot++) {
    const Node *node = gnode(t, slot);
    lua_Unsigned index = keyisinteger(node) && keyival(node) > 0 ? keyival(node) : LUA_MAXINTEGER;
    if (!isempty(gval(node))) count++, highest = index > highest ? index : highest;
  }
  *is_sequence = highest == count;
  return count;
}

int dps_lua_take_new_keys(Table *t) {
  int has_new_keys = !(t->flags & DPS_NO_NEW_KEYS);
  t->flags |= DPS_NO_NEW_KEYS;
  return has_new_keys;
}
#endif

#endif
