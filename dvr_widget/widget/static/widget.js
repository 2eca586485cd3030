// node_modules/preact/dist/preact.mjs
var n;
var t;
var r;
var i;
var f;
var u;
var o;
var e;
var l;
var c;
var a;
var s;
var h = /* @__PURE__ */ Symbol.for("pv");
var p = {};
var y = [];
var v = /^m(i|n|o|s|text|space)$/;
var w = Array.isArray;
var d = y.slice;
var _ = Object.assign;
function g(n2) {
  n2 && n2.parentNode && n2.remove();
}
function m(r3, i3, f4, u3, o4) {
  var e3 = { type: r3, props: i3, key: f4, ref: u3, __k: null, __: null, __b: 0, __e: null, __c: null, constructor: h, __v: o4 || ++t, __i: -1, __u: 0 };
  return !o4 && n.vnode && n.vnode(e3), e3;
}
function $(n2) {
  return n2.children;
}
function x(n2, t3) {
  this.props = n2, this.context = t3, this.__g = 0;
}
function S(n2, t3) {
  if (null != t3) {
    for (var r3; t3 < n2.__k.length; t3++) if ((r3 = n2.__k[t3]) && r3.__e) return r3.__e;
    if ("function" != typeof n2.type || n2.props.__P) return null;
  }
  return n2.__ && S(n2.__, n2.__i + 1);
}
function C(t3) {
  (8 & t3.__g || (t3.__g |= 8, i.push(t3), u++)) && f == n.debounceRendering || ((f = n.debounceRendering) || queueMicrotask)(j);
}
function j() {
  try {
    for (var t3, r3, e3, l3, c3, a4, s3, p3 = 1; i.length; ) if (n.__k && n.__k(), i.length > p3 && i.sort(o), t3 = i.shift(), p3 = i.length, t3 && 8 & t3.__g && (c3 = t3.__P) && (l3 = (r3 = t3.__v).__e, a4 = [], s3 = [], (e3 = _({ constructor: h }, r3)).__v = r3.__v + 1, n.vnode && n.vnode(e3), N(c3, e3, r3, t3.__n, c3.namespaceURI, 32 & r3.__u ? [l3] : null, a4, l3 || S(r3), 32 & r3.__u, s3), e3.__v = r3.__v, e3.__.__k[e3.__i] = e3, B(a4, e3, s3), r3.__ = r3.__e = null, e3.__e != l3)) for (; (e3 = e3.__) && e3.__c && !e3.props.__P; ) e3.__e = null, e3.__k.some(function(n2) {
      return n2 && (e3.__e = n2.__e);
    });
  } finally {
    (u = i.length) && (f || queueMicrotask)(j);
  }
}
function L(n2, t3, r3, i3, f4, u3, o4, e3, l3, c3, a4) {
  var s3, h3, v3, d3, _3, g3, k2, b = i3.__k || y;
  for (w(t3) || (t3 = [t3]), l3 = H(r3, t3, b, l3, g3 = t3.length), s3 = 0; s3 < g3; s3++) null != (v3 = r3.__k[s3]) && (h3 = ~v3.__i && b[v3.__i] || p, v3.__i = s3, k2 = N(n2, v3, h3, f4, u3, o4, e3, l3, c3, a4), d3 = v3.__e, (h3.ref != v3.ref || 8 & h3.__u) && (h3.ref && E(h3.ref, null, v3, h3), v3.ref && a4.push(v3.ref, v3.__c || d3, v3)), _3 = _3 || d3, !(4 & v3.__u) || v3.__v && l3 && l3 == h3.__e && "function" == typeof v3.type ? "function" == typeof v3.type && void 0 !== k2 ? l3 = k2 : d3 && (l3 = d3.nextSibling) : l3 = I(v3, l3, n2, !h3.__v), h3.__ && (h3.__ = h3.__e = null), v3.__u &= -21);
  return r3.__e = _3, l3;
}
function H(n2, t3, r3, i3, f4) {
  var u3, o4, e3, l3, c3, a4, s3, p3, y3, v3 = r3.length, d3 = v3, _3 = 0, g3 = 0, k2 = n2.__k = Array(f4);
  for (u3 = 0; u3 < f4; u3++) null != (o4 = t3[u3]) && "boolean" != typeof o4 && "function" != typeof o4 ? ("object" != typeof o4 || o4.constructor === String ? o4 = k2[u3] = m(null, o4) : w(o4) ? o4 = k2[u3] = m($, { children: o4 }) : o4.constructor === h && o4.__b ? o4 = k2[u3] = m(o4.type, o4.props, o4.key, o4.ref, o4.__v) : k2[u3] = o4, l3 = u3 + _3, o4.__ = n2, o4.__b = n2.__b + 1, e3 = null, ~(c3 = o4.__i = A(o4, r3, l3, d3)) && (d3--, (e3 = r3[c3]) && (e3.__u |= 2)), e3 && e3.__v ? (o4.__u |= 16, c3 == l3 - 1 ? _3-- : c3 == l3 + 1 ? _3++ : c3 != l3 && (c3 > l3 ? _3-- : _3++, g3 = 1)) : (~c3 || (f4 > v3 ? _3-- : f4 < v3 && _3++), "function" != typeof o4.type && (o4.__u |= 4))) : k2[u3] = null;
  if (g3) {
    for (a4 = [], s3 = [], u3 = 0; u3 < f4; u3++) if ((o4 = k2[u3]) && 16 & o4.__u) {
      for (_3 = 0, p3 = a4.length; _3 < p3; ) a4[y3 = _3 + p3 >> 1] < o4.__i ? _3 = y3 + 1 : p3 = y3;
      a4[_3] = o4.__i, s3[u3] = _3 + 1;
    }
    for (_3 = a4.length; u3--; ) s3[u3] && (s3[u3] == _3 ? _3-- : k2[u3].__u |= 4);
  }
  if (d3) for (u3 = 0; u3 < v3; u3++) !(e3 = r3[u3]) || 2 & e3.__u || (e3.__e == i3 && (i3 = S(e3)), F(e3, e3));
  return i3;
}
function I(n2, t3, r3, i3) {
  var f4, u3, o4, e3, l3;
  if ("function" == typeof n2.type) {
    if (n2.props.__P) return t3;
    if (f4 = n2.__k) for (u3 = 0; u3 < f4.length; u3++) (o4 = f4[u3]) && (o4.__ = n2, t3 = I(o4, t3, r3, false));
    return t3;
  }
  for (t3 && !t3.parentNode && (t3 = S(n2)) && !t3.parentNode && (t3 = null), e3 = n2.__e, l3 = t3; l3 && 8 == l3.nodeType; ) l3 = l3.nextSibling;
  for (e3 != l3 && (!i3 && r3.moveBefore && e3.parentNode ? r3.moveBefore(e3, t3) : r3.insertBefore(e3, t3 || null)), t3 = e3; (t3 = t3 && t3.nextSibling) && 8 == t3.nodeType && !t3.data.startsWith("$s"); ) ;
  return t3;
}
function A(n2, t3, r3, i3) {
  var f4, u3 = n2.key, o4 = n2.type, e3 = t3[r3], l3 = e3 && !(2 & e3.__u);
  if (null === e3 && null == u3 || l3 && u3 == e3.key && o4 == e3.type) return r3;
  if (i3 > (l3 ? 1 : 0)) {
    for (f4 = r3 - 1; f4 >= 0; f4--) if ((e3 = t3[f4]) && !(2 & e3.__u) && u3 == e3.key && o4 == e3.type) return f4;
    for (f4 = r3 + 1; f4 < t3.length; f4++) if ((e3 = t3[f4]) && !(2 & e3.__u) && u3 == e3.key && o4 == e3.type) return f4;
  }
  return -1;
}
function O(n2, t3, r3) {
  null == r3 && (r3 = ""), "-" == t3[0] ? n2.setProperty(t3, r3) : n2[t3] = r3;
}
function P(n2, t3, r3, i3, f4) {
  var u3, o4;
  if ("style" == t3) if ("string" == typeof r3) n2.style.cssText = r3;
  else {
    if ("string" == typeof i3 && (n2.style.cssText = i3 = ""), i3) for (t3 in i3) r3 && t3 in r3 || O(n2.style, t3);
    if (r3) for (t3 in r3) i3 && r3[t3] === i3[t3] || O(n2.style, t3, r3[t3]);
  }
  else if ("o" == t3[0] && "n" == t3[1]) "function" != typeof r3 && (r3 = null), (n2.__e || (n2.__e = {}))[t3] = r3, r3 && "function" == typeof i3 || (o4 = a[t3] || (a[t3] = T(t3)), (n2.__a || (n2.__a = {}))[t3] = c, u3 = t3 != (t3 = t3.replace(l, "$1")), (t3 = t3.slice(2))[0] < "a" && (t3 = t3.toLowerCase()), r3 ? n2.addEventListener(t3, o4, u3) : n2.removeEventListener(t3, o4, u3));
  else {
    if ("http://www.w3.org/2000/svg" == f4) t3 = t3.replace(/xlink(H|:h)/, "h").replace(/sName$/, "s");
    else if ("width" != t3 && "height" != t3 && "href" != t3 && "list" != t3 && "form" != t3 && "tabIndex" != t3 && "download" != t3 && "rowSpan" != t3 && "colSpan" != t3 && "role" != t3 && "popover" != t3 && t3 in n2) try {
      return void (n2[t3] = null == r3 ? "" : r3);
    } catch (n3) {
    }
    if ("function" == typeof r3) return;
    null == r3 || false === r3 && "-" != t3[4] ? n2.removeAttribute(t3) : n2.setAttribute(t3, "popover" == t3 && 1 == r3 ? "" : r3);
  }
}
function T(t3) {
  return function(r3) {
    var i3 = this.__e;
    if (i3) {
      if (i3 = i3[t3], null == r3[e]) r3[e] = c++;
      else if (r3[e] < this.__a[t3]) return;
      return i3(n.event ? n.event(r3) : r3);
    }
  };
}
function N(t3, r3, i3, f4, u3, o4, e3, l3, c3, a4) {
  var s3, p3, v3, w2, d3, k2, b, m3, M, C3, j2, H2, I2, q, A3, O3, P3, T3, N2 = r3.type;
  if (r3.constructor !== h) return null;
  128 & i3.__u && (c3 = 32 & i3.__u, s3 = i3.__c.__z) && (r3.__u |= c3, p3 = o4 = [], 8 == s3.nodeType ? l3 = V(s3, o4) : o4.push(s3), l3 = o4[0] || l3), (s3 = n.__b) && s3(r3);
  n: if ("function" == typeof N2) {
    v3 = e3.length;
    try {
      if (m3 = r3.props, M = (s3 = N2.prototype) && s3.render, C3 = (s3 = N2.contextType) && f4[s3.__c], j2 = s3 ? C3 ? C3.props.value : s3.__ : f4, (w2 = i3.__c) ? (r3.__c = w2, 2 & w2.__g && (w2.__g |= 1)) : (M ? r3.__c = w2 = new N2(m3, j2) : (r3.__c = w2 = new x(m3, j2), w2.constructor = N2, w2.render = G), C3 && C3.sub(w2), w2.state || (w2.state = {}), w2.__n = f4, w2.__g |= 8, w2.__h = [], w2.__k = []), M && (w2.__s || (w2.__s = w2.state), N2.getDerivedStateFromProps && (w2.__s == w2.state && (w2.__s = _({}, w2.__s)), _(w2.__s, N2.getDerivedStateFromProps(m3, w2.__s)))), d3 = w2.props, k2 = w2.state, w2.__v = r3, i3.__c) {
        if (m3 !== d3 && M && !N2.getDerivedStateFromProps && w2.componentWillReceiveProps && w2.componentWillReceiveProps(m3, j2), r3.__v == i3.__v && !(8 & w2.__g) || !(4 & w2.__g) && w2.shouldComponentUpdate && false === w2.shouldComponentUpdate(m3, w2.__s, j2)) {
          r3.__v != i3.__v && (w2.props = m3, w2.state = w2.__s, w2.__g &= -9), r3.__e = i3.__e, r3.__k = i3.__k, r3.__k.some(function(n2) {
            n2 && (n2.__ = r3);
          }), y.push.apply(w2.__h, w2.__k), w2.__k = [], w2.__h.length && e3.push(w2), l3 = S(i3);
          break n;
        }
        w2.componentWillUpdate && w2.componentWillUpdate(m3, w2.__s, j2), M && w2.componentDidUpdate && w2.__h.push(function() {
          w2.componentDidUpdate(d3, k2, b);
        });
      } else M && !N2.getDerivedStateFromProps && w2.componentWillMount && w2.componentWillMount(), M && w2.componentDidMount && w2.__h.push(w2.componentDidMount);
      w2.context = j2, w2.props = m3, w2.__P = t3, w2.__g &= -5, H2 = n.__r, I2 = M ? 1 : 25;
      do {
        w2.__g &= -9, H2 && H2(r3), s3 = w2.render(w2.props, w2.state = w2.__s, w2.context);
      } while (8 & w2.__g && --I2);
      M && (y.push.apply(w2.__h, w2.__k), w2.__k = []), w2.state = w2.__s, w2.getChildContext && (f4 = _({}, f4, w2.getChildContext())), M && i3.__c && w2.getSnapshotBeforeUpdate && (b = w2.getSnapshotBeforeUpdate(d3, k2)), q = s3 && s3.type === $ && null == s3.key ? s3.props.children : s3, m3.__P && (s3 = l3, u3 = (t3 = m3.__P).namespaceURI, c3 = o4 = null, i3.props && i3.props.__P != t3 && (i3.__k.some(function(n2) {
        n2 && F(n2, n2);
      }), i3.__k = null), l3 = i3.__k && S(i3, 0)), l3 = L(t3, q, r3, i3, f4, u3, o4, e3, l3, c3, a4), m3.__P && (r3.__e = null, l3 = s3), r3.__u &= -161, p3 && p3.some(g), w2.__h.length && e3.push(w2), 1 & w2.__g && (w2.__g &= -4);
    } catch (t4) {
      if (e3.length = v3, r3.__v = null, c3 || o4) if (t4 && t4.then) {
        if (r3.__u |= 128 | c3, o4) {
          for (~(P3 = o4.indexOf(l3 || void 0)) || (P3 = o4.length); (T3 = o4[P3 - 1]) && 8 == T3.nodeType; ) P3--;
          for (; P3 < o4.length; P3++) if (T3 = o4[P3]) if (o4[P3] = null, A3) {
            if (T3 == O3) break;
          } else {
            if (8 != T3.nodeType) break;
            T3.data.startsWith("$s") && (O3 = V(A3 = T3));
          }
        }
        if (!A3) {
          for (; l3 && 8 == l3.nodeType && l3.nextSibling; ) l3 = l3.nextSibling;
          A3 = l3;
        }
        (s3 = V(A3 = r3.__c.__z || (r3.__c.__z = A3))) ? (r3.__e = A3, l3 = s3) : r3.__e = l3, l3 = l3 && l3.nextSibling;
      } else o4 && o4.some(g);
      else r3.__e = i3.__e;
      r3.__k || (r3.__k = i3.__k || []), r3.__k.some(function(n2) {
        n2 && (n2.__ = r3);
      }), t4 && t4.then || z(r3), (s3 = i3.__c) && s3.__v != r3 && ((r3.__c = s3).__v = r3), n.__e(t4, r3, i3);
    }
  } else l3 = r3.__e = D(i3.__e, r3, i3, f4, u3, o4, e3, c3, a4, t3);
  return (s3 = n.diffed) && s3(r3), l3;
}
function V(n2, t3) {
  if (n2 && 8 == n2.nodeType && n2.data.startsWith("$s")) for (var r3 = 1; n2 = n2.nextSibling; ) {
    if (8 == n2.nodeType) {
      if (n2.data.startsWith("$s")) r3++;
      else if (n2.data.startsWith("/$s") && !--r3) return n2;
    }
    t3 && t3.push(n2);
  }
}
function z(n2) {
  n2 && (n2.__c && (n2.__c.__g |= 4), n2.__k && n2.__k.some(z));
}
function B(t3, r3, i3) {
  for (var f4 = 0; f4 < i3.length; ) E(i3[f4++], i3[f4++], i3[f4++]);
  n.__c && n.__c(r3, t3), t3.some(function(r4) {
    try {
      t3 = r4.__h, r4.__h = [], t3.some(function(n2) {
        n2.call(r4);
      });
    } catch (t4) {
      n.__e(t4, r4.__v);
    }
  });
}
function D(t3, r3, i3, f4, u3, o4, e3, l3, c3, a4) {
  var s3, h3, y3, w2, _3, k2, b, m3, M = i3.props || p, $2 = r3.props, x3 = r3.type;
  if ("svg" == x3 ? u3 = "http://www.w3.org/2000/svg" : "math" == x3 ? u3 = "http://www.w3.org/1998/Math/MathML" : u3 || (u3 = "http://www.w3.org/1999/xhtml"), o4) {
    for (s3 = 0; s3 < o4.length; s3++) if ((_3 = o4[s3]) && (x3 ? _3.localName == x3 : 3 == _3.nodeType)) {
      t3 = _3, o4[s3] = null;
      break;
    }
  }
  if (!t3) {
    if (m3 = a4.ownerDocument || document, !x3) return m3.createTextNode($2);
    t3 = m3.createElementNS(u3, x3, $2.is ? $2 : a4), l3 && (n.__m && n.__m(r3, o4), l3 = false), o4 = null;
  }
  if (x3) {
    if (a4 = "template" == x3 && t3.content || t3, o4 = "textarea" == x3 && null != $2.defaultValue ? null : o4 && d.call(a4.childNodes), !l3 && o4) for (M = {}, s3 = 0; s3 < t3.attributes.length; s3++) M[(_3 = t3.attributes[s3]).name] = _3.value;
    for (s3 in M) _3 = M[s3], "dangerouslySetInnerHTML" == s3 ? y3 = _3 : "children" == s3 || s3 in $2 || "value" == s3 && "defaultValue" in $2 || "checked" == s3 && "defaultChecked" in $2 || P(t3, s3, null, _3, u3);
    for (s3 in $2) _3 = $2[s3], "children" == s3 ? w2 = _3 : "dangerouslySetInnerHTML" == s3 ? h3 = _3 : "value" == s3 ? k2 = _3 : "checked" == s3 ? b = _3 : l3 && "function" != typeof _3 || M[s3] === _3 || P(t3, s3, _3, M[s3], u3);
    h3 ? (l3 || y3 && (h3.__html == y3.__html || h3.__html == t3.innerHTML) || (t3.innerHTML = h3.__html), r3.__k = []) : (y3 && (t3.textContent = ""), ("foreignObject" == x3 || "http://www.w3.org/1998/Math/MathML" == u3 && v.test(x3)) && (u3 = "http://www.w3.org/1999/xhtml"), L(a4, w2, r3, i3, f4, u3, o4, e3, o4 ? o4[0] : i3.__k && S(i3, 0), l3, c3), o4 && o4.some(g)), l3 && "textarea" != x3 || (s3 = "value", "progress" == x3 && null == k2 ? t3.removeAttribute(s3) : null == k2 || k2 === t3[s3] && ("progress" != x3 || k2) || P(t3, s3, k2, M[s3], u3), s3 = "checked", null != b && b != t3[s3] && P(t3, s3, b, M[s3], u3));
  } else M === $2 || l3 && t3.data == $2 || (t3.data = $2);
  return t3;
}
function E(t3, r3, i3, f4) {
  try {
    "function" == typeof t3 ? r3 ? r3.__x = t3(r3) || 1 : f4 && (f4 = f4.__c || f4.__e) && (r3 = f4.__x) && (f4.__x = null, "function" == typeof r3 ? r3() : t3(null)) : t3.current = r3;
  } catch (t4) {
    n.__e(t4, i3);
  }
}
function F(t3, r3, i3) {
  var f4, u3, o4, e3;
  if (n.unmount && n.unmount(t3), !(f4 = t3.ref) || f4.current && f4.current != t3.__e || E(f4, null, r3, t3), f4 = t3.__c) {
    if (f4.componentWillUnmount) try {
      f4.componentWillUnmount();
    } catch (t4) {
      n.__e(t4, r3);
    }
    f4.__P = f4.__n = null;
  }
  if (f4 = t3.__k) for (e3 = 0; e3 < f4.length; e3++) f4[e3] && F(f4[e3], r3, "function" != typeof t3.type || i3 && !t3.props.__P);
  i3 || ((f4 = t3.__c) && (f4 = f4.__z) && (u3 = V(f4, o4 = [])) && (f4 == t3.__e && o4.some(g), g(u3), g(f4)), g(t3.__e)), t3.__e = t3.__c = t3.__ = null;
}
function G(n2, t3, r3) {
  return this.constructor(n2, r3);
}
function J(t3, r3) {
  var i3, f4, u3, o4;
  n.__ && n.__(t3, r3), 9 == r3.nodeType && (r3 = r3.documentElement), f4 = (i3 = t3 && 32 & t3.__u) ? null : r3.__k, r3.__k = m($, { children: [t3] }), u3 = [], o4 = [], N(r3, r3.__k, f4 || p, p, r3.namespaceURI, f4 ? null : r3.firstChild ? d.call(r3.childNodes) : null, u3, f4 ? f4.__e : r3.firstChild, i3, o4), B(u3, r3.__k, o4), r3.__k.props.children = null;
}
function Q(n2) {
  function t3(n3) {
    var r3, i3;
    return this.getChildContext || (r3 = /* @__PURE__ */ new Set(), (i3 = {})[t3.__c] = this, this.getChildContext = function() {
      return i3;
    }, this.shouldComponentUpdate = function(n4) {
      this.props.value != n4.value && r3.forEach(function(n5) {
        n5.__g |= 4, C(n5);
      });
    }, this.sub = function(n4) {
      r3.add(n4);
      var t4 = n4.componentWillUnmount;
      n4.componentWillUnmount = function() {
        r3.delete(n4), t4 && t4.call(n4);
      };
    }), n3.children;
  }
  return t3.__c = "__cC" + s++, t3.__ = n2, t3.Provider = (t3.Consumer = function(n3, t4) {
    return n3.children(t4);
  }).contextType = t3, t3;
}
n = { __e: function(n2, t3, r3, i3) {
  for (var f4, o4, e3; t3 = t3.__; ) if ((f4 = t3.__c) && (t3 = f4.__v) && !(1 & f4.__g)) {
    f4.__g |= 4;
    try {
      if ((e3 = (o4 = f4.constructor) && o4.getDerivedStateFromError) && f4.setState(o4.getDerivedStateFromError(n2)), f4.componentDidCatch && (f4.componentDidCatch(n2, i3 || {}), e3 = 1), e3 && 8 & f4.__g) return void (f4.__g |= 2);
    } catch (t4) {
      n2 = t4;
    }
  }
  throw u = 0, n2;
} }, t = 0, r = function(n2) {
  return null != n2 && n2.constructor === h;
}, x.prototype.setState = function(n2, t3) {
  var r3 = this.__s;
  r3 && r3 != this.state || (r3 = this.__s = _({}, this.state)), "function" == typeof n2 && (n2 = n2(_({}, r3), this.props)), n2 && (_(r3, n2), this.__v && (t3 && this.__k.push(t3), C(this)));
}, x.prototype.forceUpdate = function(n2) {
  this.__v && (this.__g |= 4, n2 && this.__h.push(n2), C(this));
}, x.prototype.render = $, i = [], u = 0, o = function(n2, t3) {
  return n2.__v.__b - t3.__v.__b;
}, e = /* @__PURE__ */ Symbol(), l = /(PointerCapture)$|Capture$/i, c = 0, a = {}, s = 0;

// node_modules/preact/hooks/dist/hooks.mjs
var t2;
var r2;
var u2;
var o2 = Object.is;
var i2 = 0;
var f2 = [];
var c2 = [];
var e2 = n;
var a2 = e2.__r;
var v2 = e2.diffed;
var l2 = e2.__c;
var h2 = e2.unmount;
function m2(n2) {
  var u3 = t2++;
  e2.__h && e2.__h(r2, u3, i2 || n2), i2 = 0;
  var o4 = r2.__H || (r2.__H = { __: [], __h: [] });
  return o4.__[u3] || (o4.__[u3] = {});
}
function s2(n2) {
  return i2 = 1, p2(D2, n2);
}
function p2(n2, t3, u3) {
  var i3, f4 = m2(2);
  return f4.t = n2, f4.__c || (f4.__ = [u3 ? u3(t3) : D2(void 0, t3), function(n3) {
    var t4 = (f4.__N || f4.__)[0], r3 = f4.t(t4, n3);
    o2(t4, r3) || (f4.__N = [r3, f4.__[1]], f4.__c.setState({}));
  }], f4.__c = r2, r2.__f || (r2.__f = true, r2.shouldComponentUpdate = (i3 = r2.shouldComponentUpdate, function(n3, t4, r3) {
    var u4 = this.__H;
    if (!u4) return true;
    var f5 = false, c3 = this.props != n3;
    if (u4.__.some(function(n4) {
      n4.__N && (f5 = true, o2(n4.__[0], n4.__N[0]) || (c3 = true));
    }), i3) {
      var e3 = i3.call(this, n3, t4, r3);
      return f5 ? e3 || c3 : e3;
    }
    return !f5 || c3;
  }))), f4.__;
}
function y2(n2, t3) {
  var u3 = m2(3);
  !e2.__s && C2(u3.__H, t3) && (u3.__P = true, u3.__ = n2, u3.u = t3, r2.__H.__h.push(u3));
}
function d2(n2, t3) {
  var u3 = m2(4);
  !e2.__s && C2(u3.__H, t3) && (u3.__P = false, u3.__ = n2, u3.u = t3, r2.__h.push(u3));
}
function _2(n2) {
  return i2 = 5, A2(function() {
    return { current: n2 };
  }, []);
}
function A2(n2, t3) {
  var r3 = m2(7);
  return C2(r3.__H, t3) && (r3.__ = n2(), r3.__H = t3), r3.__;
}
function T2(n2) {
  var t3 = r2.context[n2.__c], u3 = m2(9);
  return u3.c = n2, t3 ? (null == u3.__ && (u3.__ = true, t3.sub(r2)), t3.props.value) : n2.__;
}
function x2(n2) {
  for (var t3, r3 = [], u3 = function() {
    try {
      z2(t3);
    } catch (u4) {
      n2 ? e2.__e(u4, { __: (t3 = t3.__P) && t3.__v }) : (t3.__c = function() {
        throw u4;
      }, r3.push(t3));
    }
  }; t3 = c2.shift(); ) u3();
  c2 = r3;
}
function O2() {
  var n2;
  do {
    for (x2(1); n2 = f2.shift(); ) {
      var t3 = n2.__H;
      if (n2.__P && t3) try {
        t3.__h.some(z2), t3.__h.some(B2), t3.__h = [];
      } catch (r3) {
        t3.__h = [], e2.__e(r3, n2.__v);
      }
    }
  } while (c2.length);
}
e2.__k = x2, e2.__r = function(n2) {
  a2 && a2(n2);
  var u3 = n2.__c, o4 = u3.__H;
  o4 && (r2 == u3 ? u3.__h = [] : (o4.__h.some(z2), o4.__h.some(B2)), o4.__h = [], o4.__.some(function(n3) {
    n3.__N && (n3.__ = n3.__N), n3.u = n3.__N = void 0;
  })), r2 = u3, t2 = 0;
}, e2.diffed = function(n2) {
  v2 && v2(n2);
  var t3 = n2.__c;
  t3 && t3.__H && (t3.__H.__h.length && k(f2.push(t3)), t3.__H.__.some(function(n3) {
    n3.u && (n3.__H = n3.u);
  })), r2 = null;
}, e2.__c = function(n2, t3) {
  t3.some(function(n3) {
    try {
      n3.__h.some(z2), n3.__h = n3.__h.filter(function(n4) {
        return !n4.__ || B2(n4);
      });
    } catch (t4) {
      n3.__h = [function() {
        throw t4;
      }];
    }
  }), l2 && l2(n2, t3);
}, e2.unmount = function(n2) {
  h2 && h2(n2);
  var t3, r3, u3 = n2.__c;
  u3 && u3.__H && (u3.__H.__.some(function(u4) {
    try {
      if (u4.__P && u4.__c) {
        if (void 0 === r3) {
          for (r3 = n2.__; r3 && (!r3.__c || !r3.__c.__P); ) r3 = r3.__;
          r3 = r3 && r3.__c;
        }
        u4.__P = r3, k(c2.push(u4));
      } else z2(u4);
    } catch (n3) {
      t3 = n3;
    }
  }), u3.__H = void 0, t3 && e2.__e(t3, u3.__v));
};
var P2 = "function" == typeof requestAnimationFrame;
function g2(n2) {
  var t3 = function() {
    clearTimeout(r3), P2 && cancelAnimationFrame(u3), setTimeout(n2);
  }, r3 = setTimeout(t3, 35), u3 = P2 && requestAnimationFrame(t3);
}
function k(n2) {
  1 != n2 && u2 == e2.requestAnimationFrame || ((u2 = e2.requestAnimationFrame) || g2)(O2);
}
function z2(n2) {
  var t3 = n2.__c;
  "function" == typeof t3 && (n2.__c = void 0, t3());
}
function B2(n2) {
  n2.__c = n2.__();
}
function C2(n2, t3) {
  return !n2 || n2.length != t3.length || t3.some(function(t4, r3) {
    return !o2(t4, n2[r3]);
  });
}
function D2(n2, t3) {
  return "function" == typeof t3 ? t3(n2) : t3;
}

// js/memory.js
var KEPT = /^(judge|raise|intent)\b/;
function quietly(use) {
  try {
    return use();
  } catch {
    return void 0;
  }
}
var keyOf = (design, name) => `dvr-widget ${design} ${name}`;
function recall(design) {
  const start = keyOf(design, "form ");
  const forms = {};
  for (const key of quietly(() => Object.keys(localStorage)) ?? []) {
    const fields = key.startsWith(start) && quietly(() => JSON.parse(localStorage[key]));
    if (fields) forms[key.slice(start.length)] = fields;
  }
  const [finding, follows] = ["finding", "follows"].map(
    (name) => quietly(() => localStorage[keyOf(design, name)])
  );
  return { forms, finding: finding ?? null, follows: follows === "true" };
}
function remember(was, now) {
  const put = (name, text) => {
    const key = keyOf(now.shown.lens.key, name);
    quietly(() => text ? localStorage.setItem(key, text) : localStorage.removeItem(key));
  };
  if (was.finding !== now.finding) put("finding", now.finding ?? void 0);
  if (was.follows !== now.follows) put("follows", String(now.follows));
  if (was.forms === now.forms) return;
  for (const name of Object.keys({ ...was.forms, ...now.forms })) {
    if (KEPT.test(name) && was.forms[name] !== now.forms[name])
      put(`form ${name}`, JSON.stringify(now.forms[name]));
  }
}

// js/state.js
function initial(shown, picture, remembered) {
  const finding = rowOf(shown, remembered.finding)?.id ?? firstToJudge(shown);
  return {
    ...remembered,
    shown,
    picture,
    finding,
    panel: shown.trial ? "trial" : finding && !shown.activity.job ? "finding" : "review",
    isSkimming: false,
    place: null,
    also: [],
    other: null,
    sending: {},
    outcome: null,
    results: {},
    kernel: "live",
    isFull: false
  };
}
var rowOf = (shown, id) => id ? shown.rows.find((row) => row.ids.includes(id)) : void 0;
var openRows = (shown) => shown.rows.filter((row) => !shown.answers[row.id]);
var firstToJudge = (shown) => (openRows(shown)[0] ?? shown.rows[0])?.id ?? null;
function nextOpen(shown, from, apartFrom = []) {
  const at = shown.rows.findIndex((row) => row.id === from);
  const after = [...shown.rows.slice(at + 1), ...shown.rows.slice(0, Math.max(at, 0))];
  return after.find((row) => !shown.answers[row.id] && !apartFrom.includes(row.id));
}
function isEngaged({ forms, panel, finding, shown }) {
  const isTyping = [`judge ${finding}`, `lever ${finding}`].some((name) => name in forms);
  const isAtRest = panel === "review" ? !("intent" in forms) : panel === "finding" && !isTyping;
  return !isAtRest || Boolean(shown.trial || shown.activity.job);
}
var without = (record, isDropped) => Object.fromEntries(Object.entries(record).filter(([name]) => !isDropped(name)));
var home = (state) => state.shown.trial ? "trial" : state.finding ? "finding" : "review";
function receive(state, shown) {
  const was = state.shown;
  let next = { ...state, shown, finding: rowOf(shown, state.finding)?.id ?? firstToJudge(shown) };
  if (shown.lens !== was.lens) {
    const isElsewhere = shown.lens.revision !== was.lens.revision;
    const forms = without(state.forms, (name) => isElsewhere && name.startsWith("lever "));
    next = { ...next, outcome: null, forms };
    const lapsed = isElsewhere && shown.rows.find((row) => shown.answers[row.id]?.has_lapsed);
    if (lapsed && shown.answers[next.finding ?? ""] && !(`judge ${next.finding}` in forms))
      next.finding = lapsed.id;
    if (isElsewhere && ["place", "compare"].includes(state.panel)) next.panel = home(next);
  }
  if (shown.trial && shown.trial.number !== was.trial?.number) {
    const isWaiting = state.panel === "finding" && shown.trial.ids.includes(state.finding ?? "");
    if (isWaiting) next.panel = "trial";
  } else if (!shown.trial && state.panel === "trial") {
    const isAnswered = next.finding && shown.answers[next.finding];
    next.finding = isAnswered && nextOpen(shown, next.finding ?? "")?.id || next.finding;
    next.panel = home(next);
  }
  const hasEnded = was.activity.job && !shown.activity.job && !shown.activity.failure;
  if (hasEnded && state.panel === "review" && openRows(shown).length && shown.record.review?.has_findings) {
    next = { ...next, panel: "finding", finding: firstToJudge(shown) };
  }
  return next.panel === "finding" && !next.finding ? { ...next, panel: "review" } : next;
}
function reduce(state, event) {
  switch (event.type) {
    case "shown":
      return { ...receive(state, event.shown), picture: event.picture };
    case "open":
      return { ...state, panel: event.panel, other: event.other ?? null, outcome: null };
    case "close":
      return { ...state, panel: state.panel === "trial" ? "finding" : home(state), outcome: null };
    case "choose":
      return {
        ...state,
        panel: "finding",
        finding: event.finding,
        isSkimming: Boolean(event.isSkimming),
        outcome: null
      };
    case "point":
      return { ...state, panel: "place", place: event.place, also: event.also ?? [], outcome: null };
    case "advance": {
      if (state.panel !== "finding" || state.finding !== event.from) return state;
      return { ...state, finding: nextOpen(state.shown, event.from)?.id ?? state.finding };
    }
    case "type": {
      const forms = { ...state.forms, [event.form]: { ...state.forms[event.form], ...event.fields } };
      return { ...state, forms, outcome: state.outcome?.form === "promote" ? state.outcome : null };
    }
    case "clear":
      if (event.ifStill && state.forms[event.form] !== event.ifStill) return state;
      return { ...state, forms: without(state.forms, (name) => name === event.form), outcome: null };
    case "sending":
      return { ...state, sending: { ...state.sending, [event.form]: true } };
    case "replied": {
      const sending = without(state.sending, (name) => name === event.form);
      const quiet = event.isQuery ? state.outcome : null;
      return {
        ...state,
        sending,
        outcome: event.refusal ? { form: event.form, refusal: event.refusal } : quiet
      };
    }
    case "say":
      return { ...state, outcome: { form: event.form, said: event.said } };
    case "result":
      return {
        ...state,
        results: { ...state.results, [event.name]: { key: event.key, result: event.result } }
      };
    case "set":
      return { ...state, ...event.changes };
  }
}
function earlierDraft({ forms, shown }, row) {
  const found = row.precedents.find(({ id }) => forms[`judge ${id}`]?.reason && !rowOf(shown, id));
  return found && { form: `judge ${found.id}`, fields: forms[`judge ${found.id}`], revision: found.revision };
}

// js/store.js
var QUICK_MS = 80;
function createStore(first, send, draw) {
  let state = first;
  let [isDue, timer] = [false, 0];
  function redraw() {
    clearTimeout(timer);
    [isDue, timer] = [false, 0];
    draw({ state, dispatch, ask });
  }
  function dispatch(event) {
    const was = state;
    state = reduce(state, event);
    remember(was, state);
    if (isDue) return;
    if (["sending", "shown"].includes(event.type) && Object.values(state.sending).some(Boolean)) {
      timer ||= setTimeout(redraw, QUICK_MS);
    } else {
      isDue = true;
      queueMicrotask(redraw);
    }
  }
  async function ask(form, request, { isQuery = false, onSuccess = [] } = {}) {
    if (state.sending[form] && !isQuery) return null;
    dispatch({ type: "sending", form });
    const reply = await send(request, state.shown.lens.seq);
    dispatch({ type: "replied", form, refusal: reply.refusal, isQuery });
    if (reply.refusal) return null;
    onSuccess.forEach(dispatch);
    return reply;
  }
  redraw();
  return dispatch;
}
var AppContext = Q(
  /** @type {App} */
  /** @type {unknown} */
  null
);
var useApp = () => T2(AppContext);
function useForm(form) {
  const { state, dispatch, ask } = useApp();
  const typed = state.forms[form];
  return {
    /** @type {Partial<Record<string, string>>} */
    fields: typed ?? {},
    isEdited: Boolean(typed),
    isSending: Boolean(state.sending[form]),
    /** @param {Record<string, string>} fields */
    type: (fields) => dispatch({ type: "type", form, fields }),
    clear: () => dispatch({ type: "clear", form }),
    /** @type {(request: Request, ...after: Event[]) => Promise<Reply | null>} */
    submit: (request, ...after) => ask(form, request, { onSuccess: [{ type: "clear", form, ifStill: typed ?? {} }, ...after] })
  };
}
function useResult(request, about = JSON.stringify(request)) {
  const { state, dispatch, ask } = useApp();
  const [name, { lens, record }] = [request.action, state.shown];
  const key = `${lens.revision} ${lens.config} ${about}`;
  y2(() => {
    let isWanted = true;
    ask(name, request, { isQuery: true }).then((reply) => {
      if (reply && isWanted) dispatch({ type: "result", name, key, result: reply.result });
    });
    return () => isWanted = false;
  }, [key, JSON.stringify(request), record.version]);
  const known = state.results[name];
  return known?.key === key ? (
    /** @type {Results[Name]} */
    known.result
  ) : void 0;
}
function download({ result, files }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([files[0]]));
  link.download = result.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 6e4);
}

// node_modules/preact/jsx-runtime/dist/jsxRuntime.mjs
var f3 = /* @__PURE__ */ Symbol.for("pv");
var o3 = 0;
function a3(t3, e3, n2, u3, a4, i3) {
  e3 || (e3 = {});
  var c3, l3, p3 = e3;
  if ("ref" in p3 && "function" != typeof t3) for (l3 in p3 = {}, e3) "ref" == l3 ? c3 = e3[l3] : p3[l3] = e3[l3];
  var s3 = { type: t3, props: p3, key: n2, ref: c3, __k: null, __: null, __b: 0, __e: null, __c: null, constructor: f3, __v: --o3, __i: -1, __u: 0 };
  return (a4 || i3) && (s3.__source = a4, s3.__self = i3), n.vnode && n.vnode(s3), s3;
}

// js/controls.jsx
var FEW = 3;
function Button({ onPress, isOff, kind, type = "button", ...rest }) {
  return /* @__PURE__ */ a3(
    "button",
    {
      ...rest,
      type,
      class: `dvr-button ${kind ? `dvr-${kind}` : ""}`,
      "aria-disabled": isOff || void 0,
      onClick: (event) => isOff || event.detail > 1 ? event.preventDefault() : onPress?.()
    }
  );
}
function Form({ onSend, ...rest }) {
  return /* @__PURE__ */ a3(
    "form",
    {
      ...rest,
      onSubmit: (event) => {
        event.preventDefault();
        onSend();
      },
      onKeyDown: (event) => {
        const isField = (
          /** @type {Element} */
          event.target.matches("input, textarea, select")
        );
        if (event.key !== "Enter" || !isField || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        if (!event.repeat) onSend();
      }
    }
  );
}
function Sheet({ title, children, foot, isHome }) {
  const { dispatch } = useApp();
  return /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3("div", { class: "dvr-title", children: [
      /* @__PURE__ */ a3("h3", { children: title }),
      !isHome && /* @__PURE__ */ a3(Button, { kind: "bare", "aria-label": "Close this panel", onPress: () => dispatch({ type: "close" }), children: "\u2715" })
    ] }),
    /* @__PURE__ */ a3("div", { class: "dvr-scroll", tabIndex: 0, role: "group", "aria-label": "Details", children }),
    foot && /* @__PURE__ */ a3("div", { class: "dvr-foot", children: foot })
  ] });
}
function More({ title, children }) {
  const [isOpen, setOpen] = s2(false);
  return /* @__PURE__ */ a3("details", { class: "dvr-more", onToggle: (event) => setOpen(event.currentTarget.open), children: [
    /* @__PURE__ */ a3("summary", { children: title }),
    isOpen && children
  ] });
}
function Refused({ refusal }) {
  return /* @__PURE__ */ a3("div", { class: "dvr-error", role: "alert", children: [
    refusal.message,
    refusal.detail && /* @__PURE__ */ a3(More, { title: "Details, for a report of the fault", children: /* @__PURE__ */ a3("pre", { children: refusal.detail }) })
  ] });
}
function Outcome({ of }) {
  const { outcome } = useApp().state;
  if (outcome?.form !== of) return null;
  return /* @__PURE__ */ a3("div", { class: "dvr-outcome", children: [
    outcome.refusal ? /* @__PURE__ */ a3(Refused, { refusal: outcome.refusal }) : /* @__PURE__ */ a3("p", { role: "status", children: outcome.said }),
    /* @__PURE__ */ a3(Reveal, {})
  ] });
}
function Pending({ of }) {
  const { sending, outcome } = useApp().state;
  return outcome?.form === of && !sending[of] ? /* @__PURE__ */ a3(Outcome, { of }) : /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "Measuring\u2026" });
}
function Facts({ facts }) {
  return /* @__PURE__ */ a3("div", { class: "dvr-facts", children: facts.map(({ label, value }) => /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3("span", { class: "dvr-quiet", children: label }),
    /* @__PURE__ */ a3("span", { children: value })
  ] })) });
}
function Numbers({ heads, rows }) {
  return /* @__PURE__ */ a3("table", { class: "dvr-numbers", children: [
    /* @__PURE__ */ a3("thead", { children: /* @__PURE__ */ a3("tr", { children: heads.map((head) => head ? /* @__PURE__ */ a3("th", { class: "dvr-short", children: head }) : /* @__PURE__ */ a3("td", {})) }) }),
    /* @__PURE__ */ a3("tbody", { children: rows.map((cells) => /* @__PURE__ */ a3("tr", { children: cells.map((cell) => /* @__PURE__ */ a3("td", { class: typeof cell === "string" && cell.length > 13 ? "" : "dvr-short", children: cell })) })) })
  ] });
}
function List({ items, class: kind = "" }) {
  if (!items.length) return null;
  return /* @__PURE__ */ a3("ul", { class: `dvr-list ${kind}`, children: items.map((item) => /* @__PURE__ */ a3("li", { children: item })) });
}
var Some = ({ items, class: kind }) => /* @__PURE__ */ a3($, { children: [
  /* @__PURE__ */ a3(List, { class: kind, items: items.slice(0, FEW) }),
  items.length > FEW && /* @__PURE__ */ a3(More, { title: `${items.length - FEW} more`, children: /* @__PURE__ */ a3(List, { class: kind, items: items.slice(FEW) }) })
] });
var Letter = ({ letter, tone, answer }) => /* @__PURE__ */ a3("span", { class: `dvr-letter dvr-${answer && !answer.has_lapsed ? "answered" : tone}`, children: letter });
var count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
function Reveal() {
  const mark = _2(
    /** @type {HTMLSpanElement | null} */
    null
  );
  d2(() => {
    const [own, panel] = [mark.current, mark.current?.closest(".dvr-scroll")];
    if (!own || !panel) return;
    panel.scrollTop += Math.max(own.getBoundingClientRect().bottom - panel.getBoundingClientRect().bottom, 0);
  }, []);
  return /* @__PURE__ */ a3("span", { ref: mark, class: "dvr-reveal" });
}

// js/header.jsx
function Opener({ panel, kind, label, children }) {
  const { state, dispatch } = useApp();
  return /* @__PURE__ */ a3(
    Button,
    {
      kind,
      "aria-label": label,
      "aria-pressed": state.panel === panel,
      onPress: () => dispatch({ type: "open", panel }),
      children
    }
  );
}
function Header() {
  const { state, dispatch, ask } = useApp();
  const { lens, record, rows } = state.shown;
  const nOpen = openRows(state.shown).length;
  const nLapsed = rows.filter((row) => state.shown.answers[row.id]?.has_lapsed).length;
  const isPromoted = record.promotion?.revision === lens.revision;
  return /* @__PURE__ */ a3("div", { class: "dvr-header", children: [
    /* @__PURE__ */ a3("div", { class: "dvr-name", title: `${lens.design}
${lens.numbers}`, children: [
      /* @__PURE__ */ a3("h2", { children: lens.design }),
      /* @__PURE__ */ a3("p", { class: "dvr-first-order", children: lens.numbers })
    ] }),
    /* @__PURE__ */ a3(Opener, { panel: "revisions", kind: "pill", children: [
      "Revision ",
      lens.revision,
      " of ",
      record.n_revisions
    ] }),
    lens.configs.length > 1 && /* @__PURE__ */ a3(
      "select",
      {
        class: "dvr-pill",
        "aria-label": "Configuration",
        value: lens.config,
        onChange: (event) => ask("notice", { action: "show_config", config: Number(event.currentTarget.value) }),
        children: lens.configs.map(({ value, label }) => /* @__PURE__ */ a3("option", { value, children: label }))
      }
    ),
    /* @__PURE__ */ a3(Opener, { panel: "shop", kind: "pill dvr-shop", children: [
      "Shop: ",
      lens.shop
    ] }),
    /* @__PURE__ */ a3("span", { class: "dvr-count", role: "status", children: [
      rows.length > 0 && /* @__PURE__ */ a3($, { children: [
        /* @__PURE__ */ a3("span", { children: `${rows.length - nOpen} of ${rows.length}` }),
        " answered"
      ] }),
      nLapsed > 0 && /* @__PURE__ */ a3("b", { class: "dvr-warn", children: [
        ", ",
        nLapsed,
        " lapsed"
      ] })
    ] }),
    /* @__PURE__ */ a3(Opener, { panel: "review", children: "Review" }),
    /* @__PURE__ */ a3(Opener, { panel: "promote", kind: rows.length && !nOpen && !nLapsed && !isPromoted ? "main" : void 0, children: isPromoted ? "\u2713 Promoted" : "Promote" }),
    /* @__PURE__ */ a3(Opener, { panel: "more", label: "More", children: "\u22EF" }),
    /* @__PURE__ */ a3(
      Button,
      {
        "aria-label": state.isFull ? "Back to the notebook" : "Fill the tab",
        title: state.isFull ? "Back to the notebook" : "Fill the tab",
        onPress: () => dispatch({ type: "set", changes: { isFull: !state.isFull } }),
        children: /* @__PURE__ */ a3("svg", { viewBox: "0 0 12 12", width: "12", height: "12", "aria-hidden": "true", children: /* @__PURE__ */ a3(
          "path",
          {
            d: state.isFull ? "M11 5H7V1M1 7h4v4M7 5l4-4M5 7l-4 4" : "M7 1h4v4M5 11H1V7M11 1 7 5M1 11l4-4"
          }
        ) })
      }
    )
  ] });
}

// js/notices.jsx
var Notice = ({ kind = "", children }) => /* @__PURE__ */ a3("div", { class: `dvr-notice ${kind}`, role: kind === "dvr-grave" ? "alert" : "status", children });
function Notices() {
  const { state, dispatch, ask } = useApp();
  const { lens, record, activity, trial, answers } = state.shown;
  if (state.kernel === "dead") {
    return /* @__PURE__ */ a3(Notice, { kind: "dvr-grave", children: [
      /* @__PURE__ */ a3("span", { children: [
        "The kernel has stopped, so this review is dead. What you recorded is safe, and so are drafts.",
        trial && " The trial was not kept; try its lever again."
      ] }),
      /* @__PURE__ */ a3("button", { type: "button", class: "dvr-button dvr-main dvr-resume", children: "Resume" })
    ] });
  }
  const offer = (label, request) => /* @__PURE__ */ a3(
    Button,
    {
      isOff: state.sending.notice,
      onPress: () => ask("notice", request).then((reply) => reply?.files.length && download(reply)),
      children: label
    }
  );
  const isAtHead = lens.revision === record.head_revision;
  const repeatable = record.repeatable.filter((id) => !answers[id]);
  const letters = [...new Set(repeatable.map((id) => rowOf(state.shown, id)?.letter))];
  return /* @__PURE__ */ a3("div", { class: "dvr-notices", children: [
    state.kernel === "slow" && /* @__PURE__ */ a3(Notice, { children: "Waiting for the kernel, which is working on this or running a cell. Nothing is recorded until it answers." }),
    activity.unreadable && /* @__PURE__ */ a3(Notice, { kind: "dvr-grave", children: [
      "What is shown may be out of date. ",
      activity.unreadable
    ] }),
    activity.job && /* @__PURE__ */ a3(Notice, { children: [
      /* @__PURE__ */ a3("progress", { "aria-label": "Working" }),
      /* @__PURE__ */ a3("span", { children: activity.job }),
      /* @__PURE__ */ a3(Button, { onPress: () => ask("cancel", { action: "cancel" }), children: "Cancel" })
    ] }),
    activity.failure && /* @__PURE__ */ a3(Notice, { children: [
      /* @__PURE__ */ a3(Refused, { refusal: activity.failure }),
      offer("Dismiss", { action: "dismiss" })
    ] }),
    /* @__PURE__ */ a3(Outcome, { of: "notice" }),
    trial && state.panel !== "trial" && /* @__PURE__ */ a3(Notice, { children: [
      /* @__PURE__ */ a3("span", { children: [
        "A trial is waiting to be kept or discarded: ",
        trial.title,
        "."
      ] }),
      /* @__PURE__ */ a3(Button, { onPress: () => dispatch({ type: "open", panel: "trial" }), children: "Show the trial" })
    ] }),
    !isAtHead && /* @__PURE__ */ a3(Notice, { children: [
      /* @__PURE__ */ a3("span", { children: [
        "The design is now at revision ",
        record.head_revision,
        ". Levers, limits and locks act on that one."
      ] }),
      offer(`Show revision ${record.head_revision}`, { action: "show", other: record.head_seq })
    ] }),
    activity.changed_file ? /* @__PURE__ */ a3(Notice, { children: [
      /* @__PURE__ */ a3("span", { children: [
        activity.changed_file,
        " has changed on disk.",
        activity.changed_from !== null && ` It held revision ${activity.changed_from}, and seems to lack the changes of revision ${record.head_revision}.`
      ] }),
      offer("Save it as the next revision", { action: "save_changed_file" })
    ] }) : activity.behind_file && isAtHead && /* @__PURE__ */ a3(Notice, { children: [
      /* @__PURE__ */ a3("span", { children: [
        "Your file ",
        activity.behind_file,
        " holds revision ",
        activity.behind_at,
        ", not this one."
      ] }),
      offer(`Download revision ${lens.revision} as .zmx`, { action: "download", suffix: ".zmx" })
    ] }),
    repeatable.length > 0 && /* @__PURE__ */ a3(Notice, { children: [
      /* @__PURE__ */ a3("span", { children: [
        "You have decided ",
        letters.join(", "),
        " before, and nothing there has got worse."
      ] }),
      offer(`Repeat ${count(letters.length, "decision")}`, {
        action: "repeat_decisions",
        ids: repeatable
      })
    ] }),
    record.cautions.map((caution) => /* @__PURE__ */ a3(Notice, { children: caution }))
  ] });
}

// js/charts.jsx
var WIDTH = 272;
var BINS = 30;
var clamp = (value, low, high) => Math.min(Math.max(value, low), high);
var brief = (value) => String(Number(value.toPrecision(2))).replace("-", "\u2212");
function Meter({ reading: { value, low, high }, tone }) {
  const limit = low !== null && high !== null ? (low + high) / 2 : low ?? high;
  if (limit === null) return /* @__PURE__ */ a3("span", { class: "dvr-meter dvr-blank" });
  const share = limit > 0 ? value / (2 * limit) : 0.5 + (value - limit) / (2 * Math.max(Math.abs(value), 0.25));
  return /* @__PURE__ */ a3("span", { class: "dvr-meter", "aria-hidden": "true", children: /* @__PURE__ */ a3("span", { class: `dvr-${tone}`, style: { width: `${100 * clamp(share, 0.04, 1)}%` } }) });
}
function Spread({ gauge: { reading, spread: spread2, percentiles } }) {
  const ends = [2, 98].map((share) => spread2[percentiles.indexOf(share)]);
  const [low, high] = [Math.min(ends[0], reading.value), Math.max(ends[1], reading.value)];
  const isWide = low > 0 && high / low > 30;
  const [scale, unscale] = isWide ? [Math.log, Math.exp] : [Number, Number];
  const span = scale(high) - scale(low) || 1;
  function shareUnder(value) {
    const at = spread2.findIndex((each) => each > value);
    if (at <= 0) return at ? 100 : 0;
    const part = (value - spread2[at - 1]) / (spread2[at] - spread2[at - 1]);
    return percentiles[at - 1] + part * (percentiles[at] - percentiles[at - 1]);
  }
  const edges = Array.from(
    { length: BINS + 1 },
    (_3, at) => shareUnder(unscale(scale(low) + span * at / BINS))
  );
  const heights = edges.slice(1).map((edge, at) => edge - edges[at]);
  const [tallest, step] = [Math.max(...heights), (WIDTH - 4) / BINS];
  const bars = heights.map(
    (height, at) => `M${2 + (at + 0.5) * step} 40v${-Math.max(26 * height / tallest, 1)}`
  );
  const x3 = 2 + (scale(reading.value) - scale(low)) / span * (WIDTH - 4);
  const isLeft = x3 < WIDTH / 2;
  const unit = reading.unit === "mm" ? " mm" : reading.unit;
  return /* @__PURE__ */ a3("svg", { class: "dvr-chart", width: WIDTH, height: "55", role: "img", "aria-label": reading.text, children: [
    /* @__PURE__ */ a3("path", { class: "dvr-bins", d: bars.join(""), "stroke-width": step - 1.5 }),
    /* @__PURE__ */ a3("path", { class: "dvr-here", d: `M${x3} 2V42` }),
    /* @__PURE__ */ a3("text", { class: "dvr-here", x: x3 + (isLeft ? 5 : -5), y: "11", "text-anchor": isLeft ? "start" : "end", children: "this one" }),
    /* @__PURE__ */ a3("text", { y: "53", children: brief(low) }),
    /* @__PURE__ */ a3("text", { x: WIDTH, y: "53", "text-anchor": "end", children: brief(high) + unit })
  ] });
}
function Bars({ bars, limit }) {
  const most = Math.max(...bars.map((bar) => bar.value), limit ?? 0) || 1;
  const share = (value) => `${clamp(100 * value / most, 1, 100)}%`;
  return /* @__PURE__ */ a3("div", { class: "dvr-bars", children: bars.map((bar) => /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3("span", { children: bar.label }),
    /* @__PURE__ */ a3("span", { class: "dvr-track", "aria-hidden": "true", children: [
      /* @__PURE__ */ a3("span", { class: bar.isPale ? "dvr-pale" : "", style: { width: share(bar.value) } }),
      typeof limit === "number" && /* @__PURE__ */ a3("i", { style: { marginLeft: share(limit) } })
    ] }),
    /* @__PURE__ */ a3("span", { children: bar.text })
  ] })) });
}
function MtfCurves({ imagery: { curves, frequencies, frequency_unit }, dashed }) {
  const [left, right, top, bottom, last] = [16, WIDTH - 50, 6, 96, frequencies[frequencies.length - 1]];
  const yOf = (value) => bottom - value * (bottom - top);
  const line = (values) => values.map((value, at) => {
    const x3 = left + frequencies[at] / last * (right - left);
    return value === null ? "" : `${at && values[at - 1] !== null ? "L" : "M"}${x3} ${yOf(value)}`;
  }).join("");
  const endOf = (curve) => yOf(curve.after.at(-1) ?? 0);
  const ordered = curves.toSorted((a4, b) => endOf(a4) - endOf(b));
  let above = -2;
  return /* @__PURE__ */ a3("svg", { class: "dvr-chart", width: WIDTH, height: "112", role: "img", "aria-label": "MTF before and after, by field", children: [
    /* @__PURE__ */ a3("path", { class: "dvr-axes", d: `M${left} ${top}V${bottom}H${right}` }),
    /* @__PURE__ */ a3("text", { y: top + 5, children: "1" }),
    /* @__PURE__ */ a3("text", { y: bottom, children: "0" }),
    /* @__PURE__ */ a3("text", { x: right, y: "110", "text-anchor": "end", children: [
      brief(last),
      " ",
      frequency_unit
    ] }),
    ordered.map((curve, at) => /* @__PURE__ */ a3("g", { class: `dvr-curve dvr-field-${curves.indexOf(curve)}`, children: [
      /* @__PURE__ */ a3("path", { d: line(dashed === "after" ? curve.before : curve.after) }),
      /* @__PURE__ */ a3("path", { d: line(curve[dashed]), "stroke-dasharray": "3 3" }),
      /* @__PURE__ */ a3(
        "text",
        {
          x: right + 5,
          y: above = clamp(endOf(curve) + 4, above + 12, bottom - 12 * (curves.length - 1 - at)),
          children: [
            "Field ",
            curve.field
          ]
        }
      )
    ] }))
  ] });
}
function Images({ imagery, within, before, after, dashed = "after" }) {
  const bars = imagery.spots.flatMap((spot) => [
    { ...spot.before, isPale: true },
    { ...spot.after, label: after.replace("the ", "") }
  ]);
  return /* @__PURE__ */ a3($, { children: [
    imagery.curves.length > 0 && /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3("h4", { children: [
        "MTF by field",
        within,
        ", the lower direction; dashed is ",
        { before, after }[dashed]
      ] }),
      /* @__PURE__ */ a3(MtfCurves, { imagery, dashed })
    ] }),
    bars.length > 0 && /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3("h4", { children: [
        "RMS spot by field",
        within,
        ", ",
        before,
        " and then ",
        after
      ] }),
      /* @__PURE__ */ a3(Bars, { bars })
    ] })
  ] });
}

// js/panels/judgment.jsx
var DECISIONS = [
  { value: "acted", label: "Acted", key: "a", about: "You have changed the lens for it. What did you do?" },
  {
    value: "declined",
    label: "Declined",
    key: "d",
    about: "It needs no change. Give the measurement that shows it."
  },
  { value: "referred", label: "Referred", key: "r", about: "Someone else is to decide. Who, and what?" },
  {
    value: "accepted",
    label: "Accept",
    key: "w",
    about: "It is waived, here and later, until it gets worse. Why?"
  },
  {
    value: "superseded",
    label: "Moved on",
    key: "s",
    about: "Optional. The lens has changed since it was raised."
  }
];
var [MEASURED, MOVED_ON] = ["The tool's measurement answers it.", "The lens has moved on."];
var MOST_NAMED = 8;
var decisionsFor = (row) => DECISIONS.filter(
  ({ value }) => value === "superseded" ? row.is_earlier : value !== "accepted" || row.can_be_waived
);
function EarlierDraft({ row }) {
  const { state, dispatch } = useApp();
  const earlier = earlierDraft(state, row);
  if (!earlier) return null;
  const { form, fields, revision } = earlier;
  function take() {
    dispatch({ type: "type", form: `judge ${row.id}`, fields });
    dispatch({ type: "clear", form });
  }
  return /* @__PURE__ */ a3("p", { class: "dvr-quiet dvr-reason", children: [
    /* @__PURE__ */ a3(Button, { kind: "link", onPress: take, children: [
      "Use your draft from revision ",
      revision
    ] }),
    ": ",
    fields.reason
  ] });
}
function Judgment({ row }) {
  const { state, dispatch } = useApp();
  const form = useForm(`judge ${row.id}`);
  const answer = state.shown.answers[row.id];
  if (answer && !form.isEdited) {
    return /* @__PURE__ */ a3("div", { class: "dvr-answer", children: [
      /* @__PURE__ */ a3("p", { class: "dvr-reason", tabIndex: 0, children: [
        /* @__PURE__ */ a3("b", { children: [
          answer.decision,
          ":"
        ] }),
        " ",
        answer.reason
      ] }),
      /* @__PURE__ */ a3("div", { class: "dvr-line", children: [
        /* @__PURE__ */ a3("span", { class: "dvr-quiet", children: answer.by }),
        /* @__PURE__ */ a3(Button, { onPress: () => form.type({ reason: "" }), children: "Change" })
      ] })
    ] });
  }
  const decision = decisionsFor(row).find(({ value }) => value === form.fields.decision);
  const isKin = (other) => decision?.value === "superseded" ? other.is_earlier : other.kin === row.kin;
  const kin = answer ? [] : openRows(state.shown).filter((each) => each !== row && isKin(each));
  const ticked = form.fields.others?.split(" ") ?? [];
  const others = kin.filter((each) => ticked.includes(each.id));
  const rows = [row, ...others];
  const settles = decision && decision.value !== "referred";
  const isMeasured = decision?.value === "declined" && rows.every((each) => each.measurement);
  const standIn = isMeasured ? MEASURED : decision?.value === "superseded" ? MOVED_ON : "";
  const next = nextOpen(
    state.shown,
    row.id,
    others.map((each) => each.id)
  );
  const named = (others.length ? others : kin).map((each) => each.letter);
  function record() {
    const name = `judge ${row.id}`;
    if (!decision) return dispatch({ type: "say", form: name, said: "Choose a judgment first." });
    const [ids, reason] = [
      rows.flatMap((each) => [...each.ids, ...settles ? each.referred_before : []]),
      form.fields.reason?.trim() || standIn
    ];
    form.submit(
      { action: "judge", ids, decision: decision.value, reason },
      { type: "advance", from: row.id }
    );
  }
  return /* @__PURE__ */ a3(Form, { class: "dvr-judgment", onSend: record, children: [
    answer && /* @__PURE__ */ a3("p", { class: "dvr-quiet dvr-reason", children: [
      "On record: ",
      answer.decision,
      ", by ",
      answer.by,
      ". Both judgments will be kept."
    ] }),
    !form.fields.reason && /* @__PURE__ */ a3(EarlierDraft, { row }),
    /* @__PURE__ */ a3("div", { class: "dvr-choices", role: "radiogroup", "aria-label": `Your judgment on ${row.letter}`, children: decisionsFor(row).map(({ value, label, about }) => /* @__PURE__ */ a3("label", { title: about, children: [
      /* @__PURE__ */ a3(
        "input",
        {
          type: "radio",
          name: "decision",
          value,
          checked: value === decision?.value,
          onChange: () => form.type({ decision: value })
        }
      ),
      label
    ] })) }),
    /* @__PURE__ */ a3(
      "textarea",
      {
        "aria-label": "Reason",
        rows: 2,
        placeholder: isMeasured ? `Optional. On record with it: ${row.measurement}` : decision?.about ?? `Your judgment on ${row.letter}, and why`,
        value: form.fields.reason ?? "",
        onInput: (event) => form.type({ reason: event.currentTarget.value })
      }
    ),
    kin.length > 0 && /* @__PURE__ */ a3("label", { class: "dvr-check", children: [
      /* @__PURE__ */ a3(
        "input",
        {
          type: "checkbox",
          checked: others.length > 0,
          onChange: (event) => form.type({ others: event.currentTarget.checked ? kin.map((each) => each.id).join(" ") : "" })
        }
      ),
      "The same for ",
      named.slice(0, MOST_NAMED).join(", "),
      named.length > MOST_NAMED && ` and ${named.length - MOST_NAMED} more like it`
    ] }),
    settles && row.referred_on !== null && /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: [
      "This also settles its referral on revision ",
      row.referred_on,
      "."
    ] }),
    /* @__PURE__ */ a3(Outcome, { of: `judge ${row.id}` }),
    /* @__PURE__ */ a3("div", { class: "dvr-line dvr-end", children: [
      form.isEdited && /* @__PURE__ */ a3(Button, { kind: "link", onPress: form.clear, children: answer ? "Leave it as it is" : "Clear" }),
      /* @__PURE__ */ a3(Button, { type: "submit", kind: decision && "main", isOff: form.isSending, children: [
        "Record",
        rows.length > 1 && ` for ${rows.length}`,
        next && !answer && ` and go to ${next.letter}`
      ] })
    ] })
  ] });
}

// js/panels/levers.jsx
var EXPORTS = [
  { format: "zmx", label: "The lens, with the rows added" },
  { format: "mf", label: "A .MF file" },
  { format: "text", label: "Copy the rows" }
];
function decisionAt({ rows, answers }, row, place) {
  const decisions = rows.filter((each) => each.seen === row.seen && each.surfaces.join("-") === place).map((each) => answers[each.id]?.decision.toLowerCase());
  return decisions.every((each) => ["declined", "referred"].includes(each)) && decisions[0];
}
function Levers({ row }) {
  const { state, dispatch, ask } = useApp();
  const name = `lever ${row.id}`;
  const { fields, type, clear, isSending } = useForm(name);
  const at = Number(fields.lever ?? 0);
  const lever = row.levers[at];
  if (!lever) return row.advice ? /* @__PURE__ */ a3("p", { children: row.advice }) : null;
  const key = JSON.stringify([row.id, lever, fields.target, state.shown.record.version]);
  const plan = state.results.plan_lever?.key === key ? state.results.plan_lever.result.places : null;
  const isUnseen = lever.n_siblings > 0 && !plan;
  const siblings = (plan?.slice(1) ?? []).map((place) => {
    const decided = place.is_included && decisionAt(state.shown, row, place.name);
    const isSuggested = place.is_included && !decided;
    const isIn = (fields[`in ${place.name}`] ?? String(isSuggested)) === "true";
    const remark = decided && !isIn ? `Left out, since you ${decided} it.` : null;
    return {
      ...place,
      ...place.lever,
      typed: fields[`target ${place.name}`] ?? place.lever.target,
      isIn,
      remark: remark ?? (isIn === place.is_included ? place.remark : null)
    };
  });
  const request = (action, format = "text") => ({
    action,
    format,
    finding: row.id,
    lever: at,
    operand: lever.operand,
    target: fields.target === void 0 || fields.target === lever.target ? null : fields.target,
    scope: fields.scope === "free" ? "free" : "least",
    siblings: Object.fromEntries(
      siblings.filter((each) => !each.isIn || !each.is_included || each.typed !== each.target).map((each) => [each.name, each.isIn ? each.typed : null])
    )
  });
  async function showPlaces() {
    const reply = await ask(name, request("plan_lever"));
    if (reply) dispatch({ type: "result", name: "plan_lever", key, result: reply.result });
  }
  async function take(format) {
    const reply = await ask(name, request("export_lever", format));
    if (!reply) return;
    const text = format === "text" && new TextDecoder().decode(reply.files[0]);
    const isCopied = text && await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false
    );
    if (!isCopied) download(reply);
    const done = isCopied ? "The rows are copied." : `Downloaded ${reply.result.name}.`;
    dispatch({ type: "say", form: name, said: `${done} ${reply.result.warning ?? ""}` });
  }
  const isOff = isSending || Boolean(state.shown.activity.job);
  const send = () => isUnseen ? showPlaces() : lever.why_not || isOff ? null : ask(name, request("try_lever"));
  return /* @__PURE__ */ a3(Form, { class: "dvr-lever", onSend: send, children: [
    /* @__PURE__ */ a3("h4", { children: [
      "Lever",
      lever.ask && "; its target is only a suggestion"
    ] }),
    /* @__PURE__ */ a3("p", { class: "dvr-sentence", children: [
      /* @__PURE__ */ a3("b", { children: lever.action }),
      " to",
      " ",
      /* @__PURE__ */ a3(
        "input",
        {
          "aria-label": "Target",
          size: 7,
          value: fields.target ?? lever.target,
          onInput: (event) => type({ target: event.currentTarget.value })
        }
      ),
      " ",
      lever.unit,
      " ",
      /* @__PURE__ */ a3("code", { children: lever.operand })
    ] }),
    isUnseen && /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "It can take other places with it, shown first." }),
    siblings.length > 0 && !lever.why_not && /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "Check its other places, and press Try it." }),
    siblings.some((each) => !each.isIn) && /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "An unticked place may still move. To hold it, click it in the picture and lock it." }),
    siblings.map((each) => /* @__PURE__ */ a3("div", { class: "dvr-sibling", title: `${each.operand}, which now reads ${each.now}`, children: [
      /* @__PURE__ */ a3("label", { class: "dvr-check", children: [
        /* @__PURE__ */ a3(
          "input",
          {
            type: "checkbox",
            checked: each.isIn,
            onChange: (event) => type({ [`in ${each.name}`]: String(event.currentTarget.checked) })
          }
        ),
        each.name,
        ": ",
        each.action.replace(" the ", " ").toLowerCase(),
        " from ",
        each.now,
        " to"
      ] }),
      /* @__PURE__ */ a3(
        "input",
        {
          "aria-label": `Target of ${each.name}`,
          value: each.typed,
          onInput: (event) => type({ [`target ${each.name}`]: event.currentTarget.value })
        }
      ),
      each.remark && /* @__PURE__ */ a3("small", { children: each.remark })
    ] }, each.name)),
    plan?.[0].remark && /* @__PURE__ */ a3("p", { class: "dvr-error", children: plan[0].remark }),
    /* @__PURE__ */ a3("div", { class: "dvr-line", children: [
      (isUnseen || !lever.why_not) && /* @__PURE__ */ a3(Button, { type: "submit", kind: "main", isOff, children: !isUnseen ? "Try it" : lever.why_not ? "Show its places" : "Try it\u2026" }),
      /* @__PURE__ */ a3(
        Button,
        {
          "aria-expanded": Boolean(fields.exports) && !isUnseen,
          onPress: () => {
            type({ exports: fields.exports && !isUnseen ? "" : "open" });
            if (isUnseen) showPlaces();
          },
          children: "For OpticStudio"
        }
      )
    ] }),
    fields.exports && !isUnseen && /* @__PURE__ */ a3("div", { class: "dvr-line", children: EXPORTS.map(({ format, label }) => /* @__PURE__ */ a3(Button, { onPress: () => take(format), children: label })) }),
    (plan || fields.exports) && /* @__PURE__ */ a3(Reveal, {}, `${Boolean(plan)} ${fields.exports}`),
    /* @__PURE__ */ a3(Outcome, { of: name }),
    lever.operand.startsWith("ETGT") && /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "It reads each face at its own rim, so its numbers can differ from the table\u2019s." }),
    lever.why_not && /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: lever.why_not }),
    row.advice && /* @__PURE__ */ a3("p", { children: row.advice }),
    /* @__PURE__ */ a3(
      More,
      {
        title: row.levers.length > 1 ? `${count(row.levers.length - 1, "other lever")}, and options` : "About this lever",
        children: [
          /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: [
            lever.text,
            " ",
            lever.ask
          ] }),
          row.levers.length > 1 && row.levers.map((each, index) => /* @__PURE__ */ a3("label", { class: "dvr-check", children: [
            /* @__PURE__ */ a3(
              "input",
              {
                type: "radio",
                name: "lever",
                checked: index === at,
                onChange: () => {
                  clear();
                  type({ lever: String(index), scope: fields.scope ?? "" });
                }
              }
            ),
            /* @__PURE__ */ a3("span", { children: [
              each.action,
              " ",
              /* @__PURE__ */ a3("code", { children: each.operand })
            ] })
          ] })),
          /* @__PURE__ */ a3("label", { class: "dvr-check", children: [
            /* @__PURE__ */ a3(
              "input",
              {
                type: "checkbox",
                checked: fields.scope === "free",
                onChange: (event) => type({ scope: event.currentTarget.checked ? "free" : "" })
              }
            ),
            "Let a trial re-optimise the whole lens"
          ] })
        ]
      }
    )
  ] });
}

// js/panels/finding.jsx
function Test({ gauge }) {
  const { title, expected, supports, text } = gauge.reading;
  return /* @__PURE__ */ a3("div", { class: "dvr-test", children: [
    /* @__PURE__ */ a3("p", { children: [
      /* @__PURE__ */ a3(Meter, { reading: gauge.reading, tone: supports ? "bad" : "quiet" }),
      /* @__PURE__ */ a3("b", { children: gauge.value }),
      " ",
      supports ? "\u25B2 " : "",
      title
    ] }),
    /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: text || `Expected: ${expected}.` }),
    gauge.spread.length > 0 && /* @__PURE__ */ a3(Spread, { gauge })
  ] });
}
function Headline({ row }) {
  const [first] = row.gauges;
  return first && /* @__PURE__ */ a3("p", { class: "dvr-headline", children: [
    /* @__PURE__ */ a3("b", { class: `dvr-${row.tone}`, children: first.value }),
    " ",
    first.caption
  ] });
}
function Measured({ row }) {
  const { state, ask } = useApp();
  const [first] = row.gauges;
  const known = row.gauges.filter((gauge) => gauge.spread.length);
  const inAtlas = known.find((gauge) => gauge.reading.value === first.reading.value) ?? known[0];
  const isElsewhere = row.config !== null && row.config !== state.shown.lens.config;
  const config = row.config ?? 0;
  return /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3(Headline, { row }),
    row.since && /* @__PURE__ */ a3("p", { children: row.since }),
    /* @__PURE__ */ a3("p", { class: "dvr-verdict", title: row.meaning, children: [
      /* @__PURE__ */ a3("b", { children: [
        row.status,
        "."
      ] }),
      " ",
      row.verdict
    ] }),
    isElsewhere && /* @__PURE__ */ a3("p", { children: [
      "That is in configuration ",
      config,
      ".",
      " ",
      /* @__PURE__ */ a3(Button, { kind: "link", onPress: () => ask("notice", { action: "show_config", config }), children: "Show it" })
    ] }),
    row.travel.length > 0 ? /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3("h4", { children: [
        "Across the configurations",
        row.floor !== null && ", where it is least; the tick is the floor"
      ] }),
      /* @__PURE__ */ a3(Bars, { bars: row.travel, limit: row.floor })
    ] }) : inAtlas && /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3("h4", { children: inAtlas.among }),
      /* @__PURE__ */ a3(Spread, { gauge: inAtlas })
    ] })
  ] });
}
function Detail({ row }) {
  return /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3(More, { title: "All measurements", children: [
      /* @__PURE__ */ a3("p", { children: [
        row.summary,
        " ",
        row.opinion,
        "."
      ] }),
      row.gauges.map((gauge) => /* @__PURE__ */ a3(Test, { gauge })),
      row.sensitivity.length > 0 && /* @__PURE__ */ a3($, { children: [
        /* @__PURE__ */ a3("h4", { children: "What each error of making adds to the spot" }),
        /* @__PURE__ */ a3(Bars, { bars: row.sensitivity })
      ] }),
      /* @__PURE__ */ a3(List, { class: "dvr-quiet", items: row.lines })
    ] }),
    row.precedents.length > 0 && /* @__PURE__ */ a3(More, { title: `Earlier decisions (${row.precedents.length})`, children: row.precedents.map((each) => /* @__PURE__ */ a3("div", { class: "dvr-test", children: [
      /* @__PURE__ */ a3("p", { children: [
        /* @__PURE__ */ a3("b", { children: each.decision }),
        " on revision ",
        each.revision,
        " (",
        each.seen.toLowerCase(),
        "): ",
        each.reason
      ] }),
      /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: [
        each.by,
        ". ",
        each.caution,
        " ",
        each.then === each.now ? "Its numbers are as they were." : `Then: ${each.then}`
      ] })
    ] })) })
  ] });
}
function FindingPanel() {
  const { state } = useApp();
  const row = rowOf(state.shown, state.finding);
  if (!row) return null;
  const title = /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3(Letter, { letter: row.letter, tone: row.tone, answer: state.shown.answers[row.id] }),
    " ",
    row.where,
    ":",
    " ",
    row.seen.toLowerCase()
  ] });
  const last = row.precedents.find((each) => each.is_alike);
  if (state.isSkimming) {
    return /* @__PURE__ */ a3(Sheet, { title, isHome: true, children: /* @__PURE__ */ a3(Headline, { row }) });
  }
  return /* @__PURE__ */ a3(Sheet, { title, isHome: true, foot: /* @__PURE__ */ a3(Judgment, { row }), children: [
    /* @__PURE__ */ a3("p", { class: "dvr-quiet dvr-note", children: [
      row.by,
      ": \u201C",
      row.note,
      "\u201D",
      row.has_unchecked_number && /* @__PURE__ */ a3("i", { children: " No tool measured the number in this note." })
    ] }),
    /* @__PURE__ */ a3(Measured, { row }),
    last && !state.shown.answers[row.id] && /* @__PURE__ */ a3("p", { class: "dvr-quiet dvr-note", children: [
      "Before, on revision ",
      last.revision,
      ": ",
      /* @__PURE__ */ a3("b", { children: last.decision.toLowerCase() }),
      ". ",
      last.caution
    ] }),
    /* @__PURE__ */ a3(Levers, { row }),
    /* @__PURE__ */ a3(Detail, { row })
  ] }, row.id);
}

// js/panels/more.jsx
var FILES = [
  [".html", "Report"],
  [".zmx", "This revision as .zmx"],
  [".csv", "Findings as CSV"],
  [".json", "Findings as JSON"]
];
var KEYS = [
  ["\u2191 \u2193", "In the table, choose a finding"],
  ["a d r w s", "There: acted, declined, referred, accept (waive), moved on"],
  ["Enter", "Record, or apply. Shift+Enter starts a new line."],
  ["\u2190 \u2192", "In the picture, step through glass and air"],
  ["\u2191 \u2193", "There: step through the surfaces"],
  ["+ \u2212 0", "There: zoom. So do Ctrl+wheel and a double click."],
  ["Shift+arrow", "There: pan. So does dragging."],
  ["Esc", "Close a panel, or leave the full tab"]
].map(([label, value]) => ({ label, value }));
function Downloads() {
  const { state, ask } = useApp();
  return /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3("h4", { children: "Download" }),
    /* @__PURE__ */ a3("div", { class: "dvr-line", children: FILES.map(([suffix, label]) => /* @__PURE__ */ a3(
      Button,
      {
        isOff: state.sending.download,
        onPress: () => ask("download", { action: "download", suffix }).then((reply) => reply && download(reply)),
        children: label
      }
    )) }),
    /* @__PURE__ */ a3(Outcome, { of: "download" })
  ] });
}
function MorePanel() {
  const { state, dispatch } = useApp();
  return /* @__PURE__ */ a3(Sheet, { title: "More", children: [
    /* @__PURE__ */ a3(Downloads, {}),
    /* @__PURE__ */ a3("h4", { children: "This design" }),
    /* @__PURE__ */ a3("div", { class: "dvr-line", children: [
      /* @__PURE__ */ a3(Opener, { panel: "targets", children: "Targets" }),
      /* @__PURE__ */ a3(Opener, { panel: "locks", children: "Locks" }),
      /* @__PURE__ */ a3(Opener, { panel: "waivers", children: "Waivers" }),
      /* @__PURE__ */ a3(Opener, { panel: "about", children: "About the lens" })
    ] }),
    /* @__PURE__ */ a3("label", { class: "dvr-check", children: [
      /* @__PURE__ */ a3(
        "input",
        {
          type: "checkbox",
          checked: state.follows,
          onChange: (event) => dispatch({ type: "set", changes: { follows: event.currentTarget.checked } })
        }
      ),
      "Show each new revision that a script saves"
    ] }),
    /* @__PURE__ */ a3(More, { title: "Keys", children: /* @__PURE__ */ a3(Facts, { facts: KEYS }) })
  ] });
}
function AboutPanel() {
  const { lens } = useApp().state.shown;
  return /* @__PURE__ */ a3(Sheet, { title: "About the lens", children: [
    lens.cautions.length > 0 && /* @__PURE__ */ a3("h4", { children: "Notes on the file and its picture" }),
    /* @__PURE__ */ a3(List, { items: lens.cautions }),
    /* @__PURE__ */ a3(Facts, { facts: lens.about })
  ] });
}

// js/panels/place.jsx
function PlacePanel() {
  const { state, dispatch, ask } = useApp();
  const { lens, rows, record, answers } = state.shown;
  const place = lens.places.find((each) => each.name === state.place) ?? lens.places[0];
  const name = `raise ${lens.revision} ${place.name}`;
  const form = useForm(name);
  const direction = form.fields.direction ?? place.classes[0].value;
  const own = rows.filter(
    (row) => String(row.surfaces) === String(place.surfaces) && (row.surfaces.length || row.where === place.name)
  );
  const also = state.also.includes(place.name) ? state.also.filter((each) => each !== place.name) : [];
  const isAtHead = lens.revision === record.head_revision;
  async function raise() {
    const reply = await form.submit({
      action: "raise_finding",
      surfaces: place.surfaces,
      direction,
      note: form.fields.note ?? ""
    });
    if (reply) dispatch({ type: "choose", finding: reply.result.id });
  }
  function correctPlace(other) {
    const [{ note }, there] = [form.fields, `raise ${lens.revision} ${other}`];
    if (note && !state.forms[there]?.note) {
      dispatch({ type: "type", form: there, fields: { note } });
      form.type({ note: "" });
    }
    dispatch({ type: "point", place: other });
  }
  async function setLock(name2, is_locked) {
    if (await ask("place", { action: "set_lock", name: name2, is_locked }))
      dispatch({ type: "open", panel: "locks" });
  }
  const foot = /* @__PURE__ */ a3(Form, { class: "dvr-judgment", onSend: raise, children: [
    /* @__PURE__ */ a3(
      "select",
      {
        "aria-label": "What looks wrong",
        value: direction,
        onChange: (event) => form.type({ direction: event.currentTarget.value }),
        children: place.classes.map(({ value, label }) => /* @__PURE__ */ a3("option", { value, children: label }))
      }
    ),
    /* @__PURE__ */ a3(
      "textarea",
      {
        "aria-label": "Note",
        rows: 2,
        placeholder: "What do you see? Optional.",
        value: form.fields.note ?? "",
        onInput: (event) => form.type({ note: event.currentTarget.value })
      }
    ),
    /* @__PURE__ */ a3(Outcome, { of: name }),
    /* @__PURE__ */ a3("div", { class: "dvr-line dvr-end", children: /* @__PURE__ */ a3(Button, { type: "submit", kind: "main", isOff: form.isSending || state.sending.notice, children: [
      "Raise it on ",
      place.name.toLowerCase(),
      lens.configs.length > 1 && `, config. ${lens.config}`
    ] }) })
  ] });
  const title = /* @__PURE__ */ a3(
    "select",
    {
      "aria-label": "Place",
      value: place.name,
      onChange: (event) => correctPlace(event.currentTarget.value),
      children: lens.places.map((each) => /* @__PURE__ */ a3("option", { children: each.name }))
    }
  );
  return /* @__PURE__ */ a3(Sheet, { title, foot, children: [
    also.length > 0 && /* @__PURE__ */ a3("p", { class: "dvr-line", children: [
      /* @__PURE__ */ a3("span", { class: "dvr-quiet", children: "Also here:" }),
      also.map((other) => /* @__PURE__ */ a3(Button, { kind: "link", onPress: () => dispatch({ type: "point", place: other, also: state.also }), children: other }))
    ] }),
    place.verdict && /* @__PURE__ */ a3("p", { children: /* @__PURE__ */ a3("b", { class: place.is_under ? "dvr-bad" : "dvr-warn", children: [
      "\u25B2 ",
      place.verdict
    ] }) }),
    /* @__PURE__ */ a3(Facts, { facts: place.facts }),
    own.map((row) => /* @__PURE__ */ a3("p", { children: [
      /* @__PURE__ */ a3(Letter, { letter: row.letter, tone: row.tone, answer: answers[row.id] }),
      " ",
      /* @__PURE__ */ a3(Button, { kind: "link", onPress: () => dispatch({ type: "choose", finding: row.id }), children: [
        row.seen,
        ": ",
        (answers[row.id]?.decision ?? "open").toLowerCase()
      ] })
    ] })),
    isAtHead && /* @__PURE__ */ a3("div", { class: "dvr-line", children: place.locks.map(({ value, label }) => {
      const isLocked = record.locked.includes(value);
      return /* @__PURE__ */ a3(Button, { "aria-pressed": isLocked, onPress: () => setLock(value, !isLocked), children: isLocked ? label.replace("Lock", "Locked: free") : label });
    }) }),
    isAtHead && place.roles.length > 0 && /* @__PURE__ */ a3(More, { title: "Correct what it is taken for", children: /* @__PURE__ */ a3("div", { class: "dvr-line", children: place.roles.map(({ value, label }) => /* @__PURE__ */ a3(
      Button,
      {
        "aria-pressed": value === place.role,
        onPress: () => ask("place", { action: "set_role", surfaces: place.surfaces, role: value }),
        children: label
      }
    )) }) }),
    /* @__PURE__ */ a3(Outcome, { of: "place" })
  ] });
}

// js/panels/promote.jsx
function Foreseen({ left }) {
  const { rows, answers } = useApp().state.shown;
  const nLapsed = rows.filter((row) => answers[row.id]?.has_lapsed).length;
  return /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3("p", { children: [
      nLapsed ? /* @__PURE__ */ a3("b", { class: "dvr-warn", children: [
        "\u25B2 ",
        count(nLapsed, "answer"),
        " no longer ",
        nLapsed > 1 ? "hold" : "holds",
        "."
      ] }) : "Every finding has been answered.",
      " ",
      "Promoting marks this revision as the design\u2019s best, and copies its lens file and its picture to the top of the workspace."
    ] }),
    !left && /* @__PURE__ */ a3(Pending, { of: "leaves" }),
    left && left.under.length > 0 && /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3("h4", { class: "dvr-warn", children: "\u25B2 Under a floor, so promoting needs your reason" }),
      /* @__PURE__ */ a3(List, { items: left.under })
    ] }),
    /* @__PURE__ */ a3(Lost, { left }),
    left && left.lines.length > 0 && /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3("h4", { children: "What it would leave" }),
      /* @__PURE__ */ a3(List, { items: left.lines })
    ] })
  ] });
}
var Lost = ({ left }) => left?.losses[0] && /* @__PURE__ */ a3($, { children: [
  /* @__PURE__ */ a3("h4", { class: "dvr-warn", children: [
    "\u25B2 Worse now than revision ",
    left.lost_since,
    " was"
  ] }),
  /* @__PURE__ */ a3(Some, { items: left.losses })
] });
function PromotePanel() {
  const { state, dispatch } = useApp();
  const { lens, record } = state.shown;
  const form = useForm("promote");
  const [open, { promotion }] = [openRows(state.shown), record];
  const token = state.outcome?.form === "promote" ? state.outcome.refusal?.token : null;
  const left = useResult({ action: "leaves" });
  const isPromoted = promotion?.revision === lens.revision;
  const isForcing = Boolean(left?.under.length) && !isPromoted || token === "refuse_clearance_violation" || token === "reason_required";
  const foot = !open.length && /* @__PURE__ */ a3(
    Form,
    {
      class: "dvr-judgment",
      onSend: () => form.submit({ action: "promote", reason: isForcing ? form.fields.reason ?? "" : null }),
      children: [
        isForcing && /* @__PURE__ */ a3(
          "textarea",
          {
            "aria-label": "Reason for promoting it all the same",
            rows: 2,
            placeholder: "Why promote it all the same?",
            value: form.fields.reason ?? "",
            onInput: (event) => form.type({ reason: event.currentTarget.value })
          }
        ),
        /* @__PURE__ */ a3("div", { class: "dvr-line dvr-end", children: /* @__PURE__ */ a3(
          Button,
          {
            type: "submit",
            kind: isForcing || isPromoted || !left ? void 0 : "main",
            isOff: form.isSending || !left && state.sending.leaves,
            children: isForcing ? "Promote it past its floors" : `Promote revision ${lens.revision}${isPromoted ? " again" : ""}`
          }
        ) })
      ]
    }
  );
  return /* @__PURE__ */ a3(Sheet, { title: isPromoted ? `\u2713 Revision ${lens.revision} is promoted` : "Promote", foot, children: [
    /* @__PURE__ */ a3(Outcome, { of: "promote" }),
    open.length > 0 && /* @__PURE__ */ a3("p", { children: [
      "First, ",
      count(open.length, "finding"),
      " must have an answer:"
    ] }),
    open.map((row) => /* @__PURE__ */ a3("p", { children: [
      /* @__PURE__ */ a3(Letter, { letter: row.letter, tone: row.tone }),
      " ",
      /* @__PURE__ */ a3(Button, { kind: "link", onPress: () => dispatch({ type: "choose", finding: row.id }), children: [
        row.where,
        ": ",
        row.seen.toLowerCase()
      ] })
    ] })),
    !open.length && !isPromoted && /* @__PURE__ */ a3(Foreseen, { left }),
    (open.length > 0 || isPromoted) && /* @__PURE__ */ a3(Lost, { left }),
    promotion && /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3("h4", { children: isPromoted ? "Its copy" : `Revision ${promotion.revision} is the one promoted so far` }),
      /* @__PURE__ */ a3("p", { children: /* @__PURE__ */ a3("code", { children: promotion.path }) }),
      promotion.lines.length > 0 && /* @__PURE__ */ a3("h4", { children: "What it leaves" }),
      /* @__PURE__ */ a3(List, { items: promotion.lines }),
      isPromoted && /* @__PURE__ */ a3(Downloads, {})
    ] })
  ] });
}

// js/panels/terms.jsx
function Terms({ children, foot }) {
  const tabs = /* @__PURE__ */ a3("span", { class: "dvr-tabs", children: [
    /* @__PURE__ */ a3(Opener, { panel: "shop", children: "Shop" }),
    /* @__PURE__ */ a3(Opener, { panel: "targets", children: "Targets" }),
    /* @__PURE__ */ a3(Opener, { panel: "locks", children: "Locks" }),
    /* @__PURE__ */ a3(Opener, { panel: "waivers", children: "Waivers" })
  ] });
  return /* @__PURE__ */ a3(Sheet, { title: tabs, foot, children });
}
function useSettings(action, settings) {
  const form = useForm(action);
  const edited = settings?.filter(({ name, value }) => (form.fields[name] ?? value) !== value) ?? [];
  const fields = Object.fromEntries(edited.map(({ name }) => [name, form.fields[name] ?? ""]));
  const isQueued = _2(false);
  function apply() {
    isQueued.current = form.isSending;
    if (edited.length) form.submit({ action, fields, for_all_configs: form.fields.all !== "false" });
  }
  y2(() => {
    if (isQueued.current && !form.isSending) apply();
  });
  const body = /* @__PURE__ */ a3(Form, { class: "dvr-settings", onSend: apply, children: settings?.map((setting) => /* @__PURE__ */ a3("label", { class: edited.includes(setting) ? "dvr-edited" : "", children: [
    /* @__PURE__ */ a3("span", { children: setting.label }),
    /* @__PURE__ */ a3(
      "input",
      {
        "aria-label": setting.label,
        size: 7,
        value: form.fields[setting.name] ?? setting.value,
        onInput: (event) => form.type({ [setting.name]: event.currentTarget.value })
      }
    ),
    /* @__PURE__ */ a3("span", { children: setting.unit }),
    /* @__PURE__ */ a3("small", { children: [
      edited.includes(setting) && /* @__PURE__ */ a3("b", { class: "dvr-warn", children: "Not applied. " }),
      setting.source
    ] })
  ] }, setting.name)) });
  const foot = edited.length > 0 && /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3(Outcome, { of: action }),
    /* @__PURE__ */ a3("div", { class: "dvr-line dvr-end", children: [
      /* @__PURE__ */ a3(Button, { onPress: form.clear, children: "Revert" }),
      /* @__PURE__ */ a3(Button, { kind: "main", isOff: form.isSending, onPress: apply, children: [
        "Apply ",
        count(edited.length, "change")
      ] })
    ] })
  ] });
  return { form, body, foot, edited };
}
function ShopChoice({ isBrief }) {
  const { state, ask } = useApp();
  const found = useResult({ action: "shops" });
  if (!found) return /* @__PURE__ */ a3(Pending, { of: "shops" });
  return /* @__PURE__ */ a3("div", { class: "dvr-stack", children: [
    found.shops.map((shop) => /* @__PURE__ */ a3(
      Button,
      {
        kind: shop.is_recommended && state.shown.record.asks_for_shop ? "card dvr-advised" : "card",
        "aria-pressed": shop.is_in_force,
        title: shop.about,
        isOff: state.sending.shop || shop.n_flagged === null,
        onPress: () => ask("shop", { action: "choose_shop", name: shop.name }),
        children: [
          /* @__PURE__ */ a3("b", { children: [
            shop.is_in_force && "\u2713 ",
            shop.label,
            shop.is_recommended && ", recommended"
          ] }),
          /* @__PURE__ */ a3("span", { children: shop.n_flagged === null ? "unreadable" : `${shop.n_flagged} under its floors` }),
          (!isBrief || shop.n_flagged === null) && /* @__PURE__ */ a3("small", { children: shop.about })
        ]
      }
    )),
    /* @__PURE__ */ a3(Outcome, { of: "shop" }),
    /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: found.reason })
  ] });
}
function ShopPanel() {
  const { state } = useApp();
  const known = state.results.shops?.result;
  const { form, body, foot, edited } = useSettings("set_limits", known?.limits);
  const asksWhere = state.shown.lens.configs.length > 1 && edited.some(({ name }) => name.startsWith("max"));
  const where = asksWhere && /* @__PURE__ */ a3("label", { class: "dvr-check", children: [
    /* @__PURE__ */ a3(
      "input",
      {
        type: "checkbox",
        checked: form.fields.all !== "false",
        onChange: (event) => form.type({ all: String(event.currentTarget.checked) })
      }
    ),
    "Set the ceiling in every configuration"
  ] });
  return /* @__PURE__ */ a3(Terms, { foot: foot && [where, foot], children: [
    /* @__PURE__ */ a3(ShopChoice, { isBrief: true }),
    /* @__PURE__ */ a3("h4", { children: "Your own limits. Choosing another shop clears the floors." }),
    body
  ] });
}
function TargetsPanel() {
  const found = useResult({ action: "targets" });
  const { body, foot } = useSettings("set_targets", found?.targets);
  return /* @__PURE__ */ a3(Terms, { foot, children: [
    /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "A target outranks every finding. It is also a budget: a trial may let any field get worse, up to the target. Empty a box to give a target up." }),
    found ? body : /* @__PURE__ */ a3(Pending, { of: "targets" })
  ] });
}
function LocksPanel() {
  const { state, ask } = useApp();
  const found = useResult({ action: "locks" });
  const form = useForm("new lock");
  const typed = form.fields.distance ?? "";
  const foot = /* @__PURE__ */ a3(
    Form,
    {
      onSend: () => form.submit({ action: "set_lock", name: `distance:${typed.trim()}`, is_locked: true }),
      children: [
        /* @__PURE__ */ a3(Outcome, { of: "new lock" }),
        /* @__PURE__ */ a3("div", { class: "dvr-line", children: [
          /* @__PURE__ */ a3("label", { children: [
            "Hold the distance",
            " ",
            /* @__PURE__ */ a3(
              "input",
              {
                size: 5,
                placeholder: "1-14",
                value: typed,
                onInput: (event) => form.type({ distance: event.currentTarget.value })
              }
            )
          ] }),
          /* @__PURE__ */ a3(Button, { type: "submit", children: "Lock" })
        ] })
      ]
    }
  );
  return /* @__PURE__ */ a3(Terms, { foot, children: [
    /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "A repair keeps to these. Linked groups stay linked, but a distance is fixed only if you lock it. To lock a place, click it." }),
    !found && /* @__PURE__ */ a3(Pending, { of: "locks" }),
    found?.locks.map((lock) => /* @__PURE__ */ a3("div", { class: "dvr-entry", children: [
      /* @__PURE__ */ a3("span", { class: lock.is_lifted ? "dvr-quiet" : "", children: [
        lock.is_lifted ? /* @__PURE__ */ a3("s", { children: lock.text }) : lock.text,
        " ",
        /* @__PURE__ */ a3("small", { children: lock.is_lifted ? "Lifted" : lock.is_found ? "Found in the lens" : "Yours" })
      ] }),
      /* @__PURE__ */ a3(
        Button,
        {
          isOff: state.sending.lock,
          onPress: () => ask("lock", { action: "set_lock", name: lock.name, is_locked: lock.is_lifted }),
          children: lock.is_lifted ? "Restore" : lock.is_found ? "Lift" : "Remove"
        }
      )
    ] }, lock.name)),
    found?.locks.length === 0 && /* @__PURE__ */ a3("p", { children: "Nothing is locked." }),
    Boolean(found?.groups.length) && /* @__PURE__ */ a3("p", { children: [
      "These move as one: ",
      found?.groups.map((group) => group.join("-")).join(", "),
      "."
    ] }),
    /* @__PURE__ */ a3(List, { class: "dvr-warn", items: found?.lost ?? [] }),
    /* @__PURE__ */ a3(Outcome, { of: "lock" })
  ] });
}
function WaiversPanel() {
  const { waivers } = useApp().state.shown.record;
  return /* @__PURE__ */ a3(Terms, { children: [
    /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "Accepting a finding waives its place, until that gets worse. To withdraw a waiver, change that judgment." }),
    waivers.length ? /* @__PURE__ */ a3(List, { items: waivers }) : /* @__PURE__ */ a3("p", { children: "Nothing is waived." })
  ] });
}

// js/panels/review.jsx
var REVIEWERS = {
  claude: {
    label: "Claude, or a server like it",
    fields: { model: "Model", base_url: "Address of another server" }
  },
  command: { label: "A program of yours", fields: { command: "Program and its arguments" } },
  replay: { label: "A recorded review", fields: {} },
  screen: { label: "The geometry screen alone", fields: {} }
};
function Reviewer() {
  const { fields, type, submit, isEdited } = useForm("reviewer");
  const kind = (
    /** @type {SetReviewer["kind"]} */
    fields.kind ?? "claude"
  );
  const { model = "", base_url = "", command = "" } = fields;
  return /* @__PURE__ */ a3(Form, { class: "dvr-stack", onSend: () => submit({ action: "set_reviewer", kind, model, base_url, command }), children: [
    /* @__PURE__ */ a3(
      "select",
      {
        "aria-label": "Reviewer",
        value: kind,
        onChange: (event) => type({ kind: event.currentTarget.value }),
        children: Object.entries(REVIEWERS).map(([value, { label }]) => /* @__PURE__ */ a3("option", { value, children: label }))
      }
    ),
    Object.entries(REVIEWERS[kind].fields).map(([name, label]) => /* @__PURE__ */ a3(
      "input",
      {
        "aria-label": label,
        placeholder: kind === "claude" ? `${label}; optional` : label,
        value: fields[name] ?? "",
        onInput: (event) => type({ [name]: event.currentTarget.value })
      },
      name
    )),
    /* @__PURE__ */ a3(Outcome, { of: "reviewer" }),
    /* @__PURE__ */ a3("div", { class: "dvr-line", children: [
      /* @__PURE__ */ a3(Button, { type: "submit", children: "Use this reviewer" }),
      isEdited && /* @__PURE__ */ a3("span", { class: "dvr-warn", children: "Not applied yet" })
    ] })
  ] });
}
function ReviewPanel() {
  const { state } = useApp();
  const { record, activity, lens } = state.shown;
  const form = useForm("intent");
  const intent = form.fields.intent ?? record.intent;
  const { review } = record;
  const asksForShop = record.asks_for_shop && !activity.buttons.some((button) => button.is_replay);
  const foot = /* @__PURE__ */ a3("div", { class: "dvr-stack", children: [
    /* @__PURE__ */ a3(Form, { class: "dvr-stack", onSend: () => form.submit({ action: "set_intent", intent }), children: /* @__PURE__ */ a3("label", { class: "dvr-stack", children: [
      /* @__PURE__ */ a3("span", { children: [
        "What should this lens be?",
        " ",
        intent !== record.intent && /* @__PURE__ */ a3("span", { class: "dvr-warn", children: "Not saved yet" })
      ] }),
      /* @__PURE__ */ a3(
        "input",
        {
          "aria-label": "Intent",
          placeholder: "One line, such as 50 mm f/2 double Gauss",
          value: intent,
          onInput: (event) => form.type({ intent: event.currentTarget.value })
        }
      )
    ] }) }),
    /* @__PURE__ */ a3(Outcome, { of: "intent" }),
    ("set_limits" in state.forms || "set_targets" in state.forms) && /* @__PURE__ */ a3("p", { class: "dvr-warn", children: "\u25B2 Limits or targets that you typed are not applied yet, so a review ignores them." }),
    activity.buttons.map(({ label }, at) => /* @__PURE__ */ a3(
      Button,
      {
        kind: at || asksForShop ? void 0 : "main",
        isOff: form.isSending || Boolean(activity.job),
        onPress: () => form.submit({ action: "review", button: label, intent }),
        children: label
      },
      label
    ))
  ] });
  return /* @__PURE__ */ a3(Sheet, { title: asksForShop ? "First, who will make it?" : "Review", foot, isHome: !state.finding, children: [
    asksForShop && /* @__PURE__ */ a3(ShopChoice, {}),
    review ? /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3("p", { children: record.unraised.length > 0 && !review.has_findings ? /* @__PURE__ */ a3($, { children: [
        /* @__PURE__ */ a3("b", { children: "Review it again." }),
        " The last review raised nothing, but a floor is now broken."
      ] }) : /* @__PURE__ */ a3($, { children: [
        /* @__PURE__ */ a3("b", { children: [
          review.title,
          "."
        ] }),
        " ",
        review.reason
      ] }) }),
      /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: review.by }),
      review.rate && /* @__PURE__ */ a3(More, { title: "How much does it miss?", children: /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: review.rate }) })
    ] }) : !asksForShop && /* @__PURE__ */ a3("p", { children: [
      "Revision ",
      lens.revision,
      " has not been reviewed. The geometry screen holds it against its floors, published lenses and your intent, and sends nothing anywhere."
    ] }),
    record.unraised.length > 0 && !asksForShop && /* @__PURE__ */ a3("p", { children: [
      "Marked ",
      /* @__PURE__ */ a3("b", { children: "!" }),
      " on the picture: ",
      record.unraised.map((place) => place.join("-")).join(", "),
      ".",
      " ",
      record.unraised.length > 1 ? "They are" : "It is",
      " under a floor, and no finding says so yet."
    ] }),
    /* @__PURE__ */ a3(More, { title: "Choose a vision reviewer", children: /* @__PURE__ */ a3(Reviewer, {}) })
  ] });
}

// js/panels/revisions.jsx
var PAGE = 60;
function Choices({ candidate: { seq, revision } }) {
  const { state, dispatch, ask } = useApp();
  const { lens, record } = state.shown;
  return /* @__PURE__ */ a3("div", { class: "dvr-line", children: [
    seq === lens.seq ? /* @__PURE__ */ a3("b", { children: "On show" }) : /* @__PURE__ */ a3($, { children: [
      /* @__PURE__ */ a3(Button, { onPress: () => ask("revision", { action: "show", other: seq }), children: "Show" }),
      /* @__PURE__ */ a3(Button, { onPress: () => dispatch({ type: "open", panel: "compare", other: seq }), children: "Compare" })
    ] }),
    revision !== record.head_revision && /* @__PURE__ */ a3(Button, { onPress: () => ask("revision", { action: "go_back", other: seq }), children: "Work on from this" })
  ] });
}
function Revision({ pictures }) {
  const { lens, record } = useApp().state.shown;
  const [{ revision }, first] = [pictures[0], pictures[pictures.length - 1]];
  const chosen = [lens.seq, record.head_seq].flatMap((seq) => pictures.filter((each) => each.seq === seq))[0] ?? pictures.find((each) => each.config === lens.config) ?? pictures[0];
  const nOpen = pictures.reduce((sum, each) => sum + each.n_open, 0);
  const marks = [
    revision === record.head_revision && "in work",
    pictures.some((each) => each.is_promoted) && "promoted",
    nOpen && `${nOpen} open`
  ];
  return /* @__PURE__ */ a3("div", { class: "dvr-test", role: "group", "aria-label": `Revision ${revision}`, children: [
    /* @__PURE__ */ a3("p", { children: [
      /* @__PURE__ */ a3("b", { children: [
        "Revision ",
        revision
      ] }),
      " ",
      marks.filter(Boolean).join(", ")
    ] }),
    /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: [
      first.descent,
      ". ",
      first.when,
      "."
    ] }),
    /* @__PURE__ */ a3(Choices, { candidate: chosen }),
    pictures.length > 1 && /* @__PURE__ */ a3(More, { title: `Its ${count(pictures.length, "picture")}`, children: pictures.map((each) => /* @__PURE__ */ a3("div", { role: "group", "aria-label": each.about, children: [
      /* @__PURE__ */ a3("p", { children: each.about }),
      /* @__PURE__ */ a3(Choices, { candidate: each })
    ] }, each.seq)) })
  ] });
}
function RevisionsPanel() {
  const { fields, type } = useForm("history");
  const most = Number(fields.most ?? PAGE);
  const found = useResult({ action: "history", most }, "");
  const revisions = [...Map.groupBy(found?.candidates ?? [], (each) => each.revision)].sort(
    ([a4], [b]) => b - a4
  );
  return /* @__PURE__ */ a3(Sheet, { title: "Revisions", children: [
    found ? /* @__PURE__ */ a3(Outcome, { of: "revision" }) : /* @__PURE__ */ a3(Pending, { of: "history" }),
    revisions.map(([revision, pictures]) => /* @__PURE__ */ a3(Revision, { pictures }, revision)),
    found?.has_more && /* @__PURE__ */ a3(Button, { onPress: () => type({ most: String(3 * most) }), children: "Earlier ones" })
  ] });
}
function Differences({ found }) {
  const { lens } = useApp().state.shown;
  const within = lens.configs.length > 1 ? ` in config. ${lens.config}` : "";
  const [before, after] = [found.before.toLowerCase(), found.after.toLowerCase()];
  const dashed = found.other === found.before ? "before" : "after";
  return /* @__PURE__ */ a3($, { children: [
    found.losses.length > 0 && /* @__PURE__ */ a3("h4", { class: "dvr-warn", children: [
      "\u25B2 Where the image is worse in ",
      after
    ] }),
    /* @__PURE__ */ a3(Some, { items: found.losses }),
    /* @__PURE__ */ a3(List, { class: "dvr-warn", items: found.cautions }),
    found.imagery && /* @__PURE__ */ a3(More, { title: "Spots and MTF", children: /* @__PURE__ */ a3(Images, { imagery: found.imagery, ...{ within, before, after, dashed } }) }),
    /* @__PURE__ */ a3(Numbers, { heads: ["What changed", found.before, found.after], rows: found.changes }),
    /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: "The picture lays the two together at their first face." })
  ] });
}
function ComparePanel() {
  const { state } = useApp();
  const found = useResult(
    { action: "compare", other: state.other ?? 0 },
    `${state.shown.lens.seq} ${state.other}`
  );
  return /* @__PURE__ */ a3(
    Sheet,
    {
      title: found ? `${found.before} against ${found.after.toLowerCase()}` : "Compare",
      foot: /* @__PURE__ */ a3(Opener, { panel: "revisions", children: "Back to the revisions" }),
      children: !found ? /* @__PURE__ */ a3(Pending, { of: "compare" }) : found.changes.length ? /* @__PURE__ */ a3(Differences, { found }) : /* @__PURE__ */ a3("p", { children: "They hold the same lens, under the same limits." })
    }
  );
}

// js/panels/trial.jsx
var [MOST_CHANGES, MOST_LOSSES, MOST_PLACES] = [3, 4, 2];
function verdict({ row }) {
  if (row.is_cost) return /* @__PURE__ */ a3("b", { class: "dvr-bad", children: "\u25B2 cost" });
  return /* @__PURE__ */ a3("span", { class: "dvr-quiet", children: row.loss > 1 ? "by target" : "allowed" });
}
var Caution = ({ lead, losses: [first, ...rest] }) => first && /* @__PURE__ */ a3($, { children: [
  /* @__PURE__ */ a3("p", { class: "dvr-warn", children: [
    "\u25B2 ",
    lead,
    ": ",
    first,
    "."
  ] }),
  rest.length > 0 && /* @__PURE__ */ a3(More, { title: `${rest.length} more like it`, children: /* @__PURE__ */ a3(List, { items: rest }) })
] });
var hasLosses = ({ finer, gathered, spent }) => [finer, gathered, spent].some((each) => each.length);
function Headline2({ trial }) {
  const [done, undone] = trial.is_of_a_limit ? ["Mended", "Not mended"] : ["Lever met", "Lever not met"];
  if (!trial.is_met) return /* @__PURE__ */ a3("b", { class: "dvr-bad", children: [
    "\u2715 ",
    undone
  ] });
  if (trial.costs.length)
    return /* @__PURE__ */ a3("b", { class: "dvr-bad", children: [
      "\u25B2 ",
      done,
      ", with ",
      count(trial.costs.length, "cost")
    ] });
  if (trial.is_redesign) return /* @__PURE__ */ a3("b", { class: "dvr-warn", children: [
    "\u25B2 ",
    done,
    ", by a redesign"
  ] });
  if (hasLosses(trial)) return /* @__PURE__ */ a3("b", { class: "dvr-warn", children: [
    "\u25B2 ",
    done,
    ", but see below"
  ] });
  return /* @__PURE__ */ a3("b", { class: "dvr-good", children: [
    "\u2713 ",
    done
  ] });
}
function TrialPanel() {
  const { state, ask } = useApp();
  const { trial, lens } = state.shown;
  if (!trial) return null;
  const isClean = trial.is_met && !trial.costs.length;
  const within = lens.configs.length > 1 ? ` in config. ${trial.config}` : "";
  const declined = state.shown.rows.filter((row) => row.ids.some((id) => trial.ids.includes(id)));
  const faults = trial.is_met ? trial.costs : [...trial.costs, ...trial.not_met];
  const rest = trial.places.slice(MOST_PLACES);
  const isRestMet = rest.every((place) => place[3].startsWith("\u2713"));
  const label = (loss) => loss.label + (lens.configs.length > 1 ? `, config. ${loss.row.config}` : "");
  const settle = (action, words, kind) => /* @__PURE__ */ a3(
    Button,
    {
      kind,
      isOff: state.sending.trial,
      onPress: () => ask("trial", { action, number: trial.number }),
      children: words
    }
  );
  const foot = /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3(Outcome, { of: "trial" }),
    declined.length > 1 && /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: [
      "This trial is of ",
      declined.map((row) => row.letter).join(", "),
      " together."
    ] }),
    /* @__PURE__ */ a3("div", { class: "dvr-line dvr-end", children: [
      settle("discard", "Discard"),
      settle("decline_trial", declined.length > 1 ? `Decline all ${declined.length}` : "Decline finding"),
      (trial.is_met || trial.all_changes.length > 0) && settle("keep", isClean ? "Keep" : "Keep anyway", isClean ? "main" : void 0)
    ] })
  ] });
  return /* @__PURE__ */ a3(Sheet, { title: `Trial: ${trial.title.toLowerCase()}`, foot, children: [
    trial.revision !== lens.revision && /* @__PURE__ */ a3("p", { class: "dvr-warn", children: [
      "This is about revision ",
      trial.revision,
      ", and has its surface numbers. It is checked again if you keep it."
    ] }),
    /* @__PURE__ */ a3("p", { class: "dvr-headline", children: /* @__PURE__ */ a3(Headline2, { trial }) }),
    /* @__PURE__ */ a3(Some, { class: "dvr-costs", items: faults }),
    /* @__PURE__ */ a3(Caution, { lead: "Worse, but within your target", losses: trial.spent }),
    /* @__PURE__ */ a3(Caution, { lead: "In finer detail", losses: trial.finer }),
    /* @__PURE__ */ a3(Caution, { lead: "With the repairs kept before it", losses: trial.gathered }),
    trial.cautions.map((each) => /* @__PURE__ */ a3("p", { class: "dvr-warn", children: [
      "\u25B2 ",
      each
    ] })),
    trial.reached.length > 0 && /* @__PURE__ */ a3("p", { children: [
      "It also moves the lens to meet your target: ",
      trial.reached.join("; "),
      "."
    ] }),
    /* @__PURE__ */ a3("p", { children: /* @__PURE__ */ a3("b", { children: trial.remade }) }),
    trial.changes.length > 0 && /* @__PURE__ */ a3(
      Numbers,
      {
        heads: [
          `${trial.changes.length > MOST_CHANGES ? `${MOST_CHANGES} of ${trial.changes.length}` : "What"} changes${within}, mm`,
          "Now",
          "Trial"
        ],
        rows: trial.changes.slice(0, MOST_CHANGES)
      }
    ),
    /* @__PURE__ */ a3(More, { title: `All changes (${trial.all_changes.length})`, children: [
      /* @__PURE__ */ a3("p", { class: "dvr-quiet", children: trial.moved }),
      /* @__PURE__ */ a3(Numbers, { heads: ["", "Now", "Trial"], rows: trial.all_changes })
    ] }),
    /* @__PURE__ */ a3(
      Numbers,
      {
        heads: ["Worst first", "Now", "Trial", ""],
        rows: [
          ...trial.places.slice(0, MOST_PLACES),
          ...rest.length ? [[count(rest.length, "more lever"), "", "", isRestMet ? "\u2713 met" : "\u2715 not all met"]] : [],
          ...trial.losses.slice(0, MOST_LOSSES).map((loss) => [label(loss), loss.cells[0], loss.cells[2], verdict(loss)])
        ]
      }
    ),
    /* @__PURE__ */ a3(More, { title: "Every field and configuration", children: [
      /* @__PURE__ */ a3(Numbers, { heads: ["", "Now", "Trial", ""], rows: trial.places }),
      [...Map.groupBy(trial.losses, (loss) => loss.row.config)].sort(([a4], [b]) => a4 - b).map(([config, own]) => {
        const table = /* @__PURE__ */ a3(
          Numbers,
          {
            heads: ["", "Now", "No lever", "Trial", ""],
            rows: own.map((loss) => [loss.label, ...loss.cells, verdict(loss)])
          }
        );
        const nCosts = own.filter((loss) => loss.row.is_cost).length;
        return lens.configs.length > 1 ? /* @__PURE__ */ a3(More, { title: `Configuration ${config}${nCosts ? `, with ${count(nCosts, "cost")}` : ""}`, children: table }) : table;
      })
    ] }),
    trial.is_met && trial.not_met.length > 0 && /* @__PURE__ */ a3(More, { title: `Still not met elsewhere (${trial.not_met.length})`, children: /* @__PURE__ */ a3(List, { items: trial.not_met }) }),
    /* @__PURE__ */ a3(Images, { imagery: trial.imagery, within, before: "now", after: "the trial" }),
    /* @__PURE__ */ a3("p", { children: /* @__PURE__ */ a3(Opener, { panel: "locks", kind: "link", children: [
      "What may change (",
      count(trial.n_locks, "lock"),
      ")"
    ] }) })
  ] });
}

// js/picture/camera.js
var FIT = { panel: 0, zoom: 1, centre: null };
var MOST_ZOOM = 24;
var SMALL = 2.5;
var MARGIN = 24;
function bounds(points) {
  const [xs, ys] = [points.map((point) => point[0]), points.map((point) => point[1])];
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}
var holds = (box, [x3, y3], inset = 0) => x3 >= box.left + inset && x3 <= box.right - inset && y3 >= box.top + inset && y3 <= box.bottom - inset;
function extentOf({ room: [left, top, width, height], stamps }) {
  const lens = stamps.length ? bounds(stamps.flatMap((stamp2) => stamp2.outline)) : { left, right: left + width };
  return {
    left: Math.max(lens.left - MARGIN, left),
    right: Math.min(lens.right + MARGIN, left + width),
    top,
    bottom: top + height
  };
}
function project(camera, extent, frame) {
  const [width, height] = [frame.right - frame.left, frame.bottom - frame.top];
  const fit = Math.min(width / (extent.right - extent.left), height / (extent.bottom - extent.top));
  const scale = Math.max(fit, 1e-3) * camera.zoom;
  const within = (wanted, low, high, room) => {
    const [middle, slack] = [(low + high) / 2, Math.max((high - low - room / scale) / 2, 0)];
    return clamp(wanted ?? middle, middle - slack, middle + slack);
  };
  const x3 = within(camera.centre?.[0], extent.left, extent.right, width);
  const y3 = within(camera.centre?.[1], extent.top, extent.bottom, height);
  const [dx, dy] = [frame.left + width / 2 - x3 * scale, frame.top + height / 2 - y3 * scale];
  return {
    scale,
    centre: [x3, y3],
    frame,
    toFrame: (point) => [point[0] * scale + dx, point[1] * scale + dy],
    toSheet: (point) => [(point[0] - dx) / scale, (point[1] - dy) / scale]
  };
}
function opening(panels) {
  const surfaces = panels[0]?.stamps.slice(0, -1).map((stamp2) => stamp2.surface) ?? [];
  const panel = closestPanel(panels, surfaces);
  return panel > 0 && panels[panel].px_per_mm > SMALL * panels[0].px_per_mm ? { ...FIT, panel } : FIT;
}
function zoomed(camera, view, times, [x3, y3]) {
  const zoom = clamp(camera.zoom * times, 1, MOST_ZOOM);
  const kept = camera.zoom / zoom;
  return { ...camera, zoom, centre: [x3 + (view.centre[0] - x3) * kept, y3 + (view.centre[1] - y3) * kept] };
}
var panned = (camera, { centre, scale }, [dx, dy]) => ({
  ...camera,
  centre: [centre[0] - dx / scale, centre[1] - dy / scale]
});
function closestPanel(panels, surfaces) {
  const having = panels.filter(
    ({ stamps }) => surfaces.every((n2) => stamps.some((stamp2) => stamp2.surface === n2))
  );
  return panels.indexOf(having.toSorted((a4, b) => b.px_per_mm - a4.px_per_mm)[0]);
}

// js/picture/regions.js
var distance = (a4, b) => Math.hypot(a4[0] - b[0], a4[1] - b[1]);
var facesOf = (panel, surfaces) => panel.stamps.filter((stamp2) => surfaces.includes(stamp2.surface)).map((stamp2) => stamp2.outline);
function between([front, back]) {
  const isTurned = distance(front[0], back[0]) > distance(front[0], back[back.length - 1]);
  return [...front, ...isTurned ? back : back.toReversed()];
}
var sides = (points) => points.map((point, at) => [point, points[(at + 1) % points.length]]);
function regionsOn(places, panel) {
  const regions = places.flatMap((place) => {
    const faces = facesOf(panel, place.surfaces);
    if (faces.length !== 2) return [];
    const points = between(faces);
    const area = Math.abs(sides(points).reduce((sum, [a4, b]) => sum + a4[0] * b[1] - b[0] * a4[1], 0)) / 2;
    return [{ place, points, area }];
  });
  const layer = ({ place }) => ({ glass: 0, air: 1 })[
    /** @type {"glass"} */
    place.kind
  ] ?? 2;
  return regions.sort((a4, b) => layer(a4) - layer(b) || a4.area - b.area);
}
var isInside = ([x3, y3], points) => sides(points).filter(
  ([a4, b]) => a4[1] > y3 !== b[1] > y3 && x3 < a4[0] + (y3 - a4[1]) * (b[0] - a4[0]) / (b[1] - a4[1])
).length % 2 === 1;
function distanceTo([x3, y3], [[ax, ay], [bx, by]]) {
  const along = ((x3 - ax) * (bx - ax) + (y3 - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1);
  const share = Math.min(Math.max(along, 0), 1);
  return distance([x3, y3], [ax + share * (bx - ax), ay + share * (by - ay)]);
}
function placesAt(regions, point, slack) {
  const under = regions.filter(({ points }) => isInside(point, points));
  const near = regions.filter(({ points }) => sides(points).some((side) => distanceTo(point, side) < slack));
  return [.../* @__PURE__ */ new Set([...under, ...near])].map((region) => region.place);
}
function anchorOf(panel, surfaces, height) {
  const faces = facesOf(panel, [surfaces[0], surfaces[surfaces.length - 1]]);
  if (faces.length < Math.min(surfaces.length, 2) || !faces.length) return null;
  const boxes = faces.map(bounds);
  const [rim, axis] = [Math.max(...boxes.map((box) => box.top)), panel.origin[1]];
  const isOnAxis = boxes.every((box) => box.top < axis && axis <= box.bottom + 1);
  const y3 = axis + Math.min(height, 0.999) * (rim - axis);
  const points = faces.map((face) => {
    const [a4, b] = sides(face).slice(0, -1).find(([a5, b2]) => isOnAxis && a5[1] !== b2[1] && (a5[1] - y3) * (b2[1] - y3) <= 0) ?? [];
    return a4 && b ? [a4[0] + (y3 - a4[1]) * (b[0] - a4[0]) / (b[1] - a4[1]), y3] : face[face.length >> 1];
  });
  const [first, last] = [points[0], points[points.length - 1]];
  return [(first[0] + last[0]) / 2, (first[1] + last[1]) / 2];
}

// js/picture/pins.js
var APART = 24;
var OFFSETS = [1, 1.9, 2.8].flatMap(
  (ring) => [0, 40, -40, 80, -80, 125, -125, 180].map((degrees) => {
    const angle = degrees * Math.PI / 180;
    return [ring * APART * Math.sin(angle), -ring * APART * Math.cos(angle)];
  })
);
function setPins(pins, frame, standing = []) {
  const visible = pins.filter(({ anchor }) => holds(frame, anchor));
  const [set, anchors] = [[...standing], [...standing, ...visible].map((pin) => pin.anchor)];
  for (const pin of visible) {
    const spots = OFFSETS.map(([dx, dy]) => [pin.anchor[0] + dx, pin.anchor[1] + dy]);
    const free = spots.filter(
      (spot) => holds(frame, spot, APART / 2) && set.every(({ at: at2 }) => distance(at2, spot) >= APART)
    );
    const at = free.find((spot) => anchors.every((anchor) => distance(anchor, spot) > APART * 0.6)) ?? free[0];
    if (at) set.push({ ...pin, at });
  }
  return set;
}

// js/picture/stamps.js
var [DIGIT, GAP] = [7.6, 8];
function firstShown(face, frame) {
  for (const [at, point] of face.entries()) {
    const before = face[at - 1];
    for (const y3 of before ? [frame.top, frame.bottom] : []) {
      if ((before[1] - y3) * (point[1] - y3) >= 0) continue;
      const crossing = [before[0] + (y3 - before[1]) * (point[0] - before[0]) / (point[1] - before[1]), y3];
      if (holds(frame, crossing)) return crossing;
    }
    if (holds(frame, point)) return point;
  }
  return null;
}
function spread(labels, frame) {
  const runs = [];
  let total = 0;
  const offsets = labels.map(({ width }) => (total += width) - width / 2);
  for (const [at, { rim }] of labels.entries()) {
    let run = { start: rim[0] - offsets[at], size: 1 };
    for (let last = runs.at(-1); last && last.start > run.start; runs.pop(), last = runs.at(-1)) {
      const size = last.size + run.size;
      run = { start: (last.start * last.size + run.start * run.size) / size, size };
    }
    runs.push(run);
  }
  const starts = runs.flatMap(
    ({ start, size }) => Array(size).fill(clamp(start, frame.left, frame.right - total))
  );
  return labels.map((label, at) => ({ ...label, x: starts[at] + offsets[at] }));
}
function stampsInView(panel, view) {
  return panel.stamps.flatMap(({ surface, label, box, outline }) => {
    const isAbove = box[1] < panel.room[1];
    const isFromTop = outline[0][1] <= outline[outline.length - 1][1];
    const rim = firstShown(
      (isFromTop === isAbove ? outline : outline.toReversed()).map(view.toFrame),
      view.frame
    );
    return rim ? [{ surface, label, rim, x: 0, width: label.length * DIGIT + GAP, isAbove }] : [];
  });
}
function setStamps(labels, frame, chosen) {
  return [true, false].flatMap((side) => {
    const row = labels.filter((label) => label.isAbove === side).sort((a4, b) => a4.rim[0] - b.rim[0]);
    const wanted = row.reduce((sum, label) => sum + label.width, 0);
    const room = frame.right - frame.left;
    const stride = wanted > room ? Math.ceil(wanted / (0.85 * room)) : 1;
    const kept = row.filter((label, at) => at % stride === 0 || chosen.slice(0, 3).includes(label.surface));
    return spread(kept, frame);
  });
}

// js/picture/marks.jsx
var MOST_PINS = 20;
var pathOf = (points, view) => points.map((point, at) => `${at ? "L" : "M"}${view.toFrame(point).map((each) => each.toFixed(1))}`).join("");
function focusOf({ shown, panel, finding, place }) {
  const row = ["finding", "trial"].includes(panel) ? rowOf(shown, finding) : void 0;
  const own = panel === "place" ? shown.lens.places.find((each) => each.name === place) : void 0;
  return { surfaces: (row ?? own)?.surfaces ?? [], height: row?.height ?? 0.5 };
}
function ghostOf({ shown: { trial, lens }, panel, results, other }) {
  if (panel === "trial" && trial?.revision === lens.revision && trial.config === lens.config) {
    return { name: "the trial", outlines: trial.outlines };
  }
  const compared = panel === "compare" ? results.compare?.result : void 0;
  return compared?.other_seq === other && compared.seq === lens.seq ? { name: compared.other, outlines: compared.outlines } : null;
}
function pinsOf({ rows, record, lens, answers }, panel) {
  const shared = [...Map.groupBy(rows, (row) => String(row.surfaces)).values()];
  const lapsed = rows.filter((row) => answers[row.id]?.has_lapsed).map((row) => String(row.surfaces));
  const bare = record.unraised.map(String).filter((each) => !lapsed.includes(each));
  const unraised = lens.places.filter((place) => bare.includes(String(place.surfaces)));
  const isAlone = ([row]) => !bare.includes(String(row.surfaces));
  return [
    ...shared.filter(isAlone).map((own) => ({
      rows: own,
      place: null,
      anchor: anchorOf(panel, own[0].surfaces, own[0].height)
    })),
    ...unraised.map((place) => ({ rows: [], place, anchor: anchorOf(panel, place.surfaces, place.height) }))
  ].flatMap(({ anchor, ...pin }) => anchor ? [{ ...pin, anchor }] : []);
}
function Stamps({ panel, view, surfaces }) {
  const { frame } = view;
  const every = A2(() => stampsInView(panel, view), [panel, view]);
  const usual = A2(() => setStamps(every, frame, []), [every]);
  const isSet = surfaces.every((surface) => usual.some((label) => label.surface === surface));
  const labels = isSet ? usual : setStamps(every, frame, surfaces);
  const drawn = A2(
    () => ({ leaders: leaders(labels, frame), texts: labels.map((label) => stamp(label, frame, false)) }),
    [labels]
  );
  const own = labels.filter((label) => surfaces.includes(label.surface));
  return /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3("path", { class: "dvr-leaders", d: drawn.leaders }),
    /* @__PURE__ */ a3("path", { class: "dvr-leaders dvr-own", d: leaders(own, frame) }),
    labels.map((label, at) => own.includes(label) ? stamp(label, frame, true) : drawn.texts[at])
  ] });
}
var leaders = (labels, frame) => labels.map(({ rim, x: x3, isAbove }) => {
  const [edge, out] = isAbove ? [frame.top, -1] : [frame.bottom, 1];
  return `M${rim}V${edge - out * 2}L${x3} ${edge + out * 6}`;
}).join("");
var stamp = ({ surface, label, x: x3, isAbove }, frame, isOwn) => /* @__PURE__ */ a3(
  "text",
  {
    class: `dvr-stamp${isOwn ? " dvr-own" : ""}`,
    "data-surface": surface,
    x: x3,
    y: isAbove ? frame.top - 8 : frame.bottom + 17,
    children: label
  },
  surface
);
function Marks({ panel, view }) {
  const { state, dispatch } = useApp();
  const { shown, finding } = state;
  const { surfaces } = focusOf(state);
  const { frame } = view;
  const every = A2(
    () => pinsOf(shown, panel).map((pin) => ({ ...pin, anchor: view.toFrame(pin.anchor) })),
    [shown.rows, String(shown.record.unraised), panel, view]
  );
  const usual = A2(() => setPins(every.slice(0, MOST_PINS), frame), [every]);
  const extra = every.slice(MOST_PINS).filter(({ rows }) => rows.some((row) => row.id === finding));
  const pins = setPins(extra, frame, usual);
  const faces = facesOf(panel, surfaces);
  const ghost = ghostOf(state)?.outlines.map(
    (outline) => pathOf(
      outline.map(([z3, height]) => [
        panel.origin[0] + z3 * panel.px_per_mm,
        panel.origin[1] - height * panel.px_per_mm
      ]),
      view
    )
  );
  const size = { width: frame.right - frame.left, height: frame.bottom - frame.top };
  return /* @__PURE__ */ a3($, { children: [
    /* @__PURE__ */ a3("svg", { class: "dvr-marks", "aria-hidden": "true", children: [
      /* @__PURE__ */ a3(
        "svg",
        {
          x: frame.left,
          y: frame.top,
          ...size,
          viewBox: `${frame.left} ${frame.top} ${size.width} ${size.height}`,
          children: [
            faces.length === 2 && /* @__PURE__ */ a3("path", { class: "dvr-space", d: pathOf(between(faces), view) }),
            /* @__PURE__ */ a3(
              "path",
              {
                class: "dvr-faces",
                "data-surfaces": surfaces.join(" "),
                d: faces.map((face) => pathOf(face, view)).join("")
              }
            ),
            ghost && /* @__PURE__ */ a3("path", { class: "dvr-ghost", d: ghost.join("") })
          ]
        }
      ),
      /* @__PURE__ */ a3(Stamps, { panel, view, surfaces }),
      /* @__PURE__ */ a3("path", { class: "dvr-needles", d: pins.map(({ at, anchor }) => `M${at}L${anchor}`).join("") }),
      /* @__PURE__ */ a3("path", { class: "dvr-points", d: pins.map(({ anchor }) => `M${anchor}h0`).join("") })
    ] }),
    pins.map(({ rows, place, at }) => {
      const chosen = rows.findIndex((row2) => row2.id === finding);
      const wanting = rows.find((each) => shown.answers[each.id]?.has_lapsed ?? true);
      const row = rows[chosen] ?? wanting ?? rows[0];
      const isChosen = chosen >= 0 && state.panel === "finding";
      const name = place ? `${place.name} is under its floor, and has no open finding` : rows.map((each) => `${each.letter}: ${each.seen}`).join("; ");
      return /* @__PURE__ */ a3(
        "button",
        {
          type: "button",
          class: `dvr-pin${isChosen ? " dvr-own" : ""}${rows.length > 1 ? " dvr-several" : ""}`,
          tabIndex: -1,
          "aria-label": name,
          title: name,
          style: { transform: `translate(${at[0].toFixed(1)}px, ${at[1].toFixed(1)}px)` },
          onClick: () => dispatch(
            place ? { type: "point", place: place.name } : { type: "choose", finding: (isChosen ? rows[(chosen + 1) % rows.length] : row).id }
          ),
          children: place ? /* @__PURE__ */ a3(Letter, { letter: "!", tone: "unraised" }) : /* @__PURE__ */ a3(Letter, { letter: row.letter, tone: row.tone, answer: shown.answers[(wanting ?? row).id] })
        },
        place?.name ?? rows[0].id
      );
    })
  ] });
}

// js/picture/picture.jsx
var [BAND, SLACK, DRAG] = [22, 4, 4];
var STEP = 1.5;
var whole = (size) => ({ title: "", room: [0, 0, ...size], origin: [0, 0], px_per_mm: 1, stamps: [] });
function useSize(element) {
  const [size, setSize] = s2([0, 0]);
  d2(() => {
    const observer = new ResizeObserver(
      ([{ contentRect }]) => setSize([contentRect.width, contentRect.height])
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}
function Picture() {
  const { state, dispatch } = useApp();
  const { lens } = state.shown;
  const element = _2(
    /** @type {HTMLDivElement | null} */
    null
  );
  const press = _2(
    /** @type {{at: Point, isDrag: boolean} | null} */
    null
  );
  const [width, height] = useSize(element);
  const [camera, setCamera] = s2(() => opening(lens.panels));
  const [isClose, setClose] = s2(false);
  const [pointed, setPointed] = s2(
    /** @type {PlaceView | undefined} */
    void 0
  );
  const [natural, setNatural] = s2(
    /** @type {Point} */
    [1, 1]
  );
  const panel = A2(
    () => lens.panels[camera.panel] ?? lens.panels[0] ?? whole(natural),
    [lens, camera.panel, natural]
  );
  const [extent, regions] = A2(() => [extentOf(panel), regionsOn(lens.places, panel)], [panel]);
  const band = panel.stamps.length ? BAND : 0;
  const view = A2(
    () => project(camera, extent, { left: 2, top: band, right: width - 2, bottom: height - band }),
    [camera, extent, width, height]
  );
  const focus = focusOf(state);
  const anchor = anchorOf(panel, focus.surfaces, focus.height);
  d2(() => {
    if (!focus.surfaces.length) return setCamera((was) => isClose || !lens.panels[was.panel] ? FIT : was);
    const closest = closestPanel(lens.panels, [focus.surfaces[0], focus.surfaces[focus.surfaces.length - 1]]);
    if (closest >= 0 && (isClose || !anchor)) {
      const centre = anchorOf(lens.panels[closest], focus.surfaces, focus.height);
      setCamera({ panel: closest, zoom: closest || !isClose ? 1 : 2.5, centre });
    } else if (anchor && state.panel !== "place" && !holds(view.frame, view.toFrame(anchor), 1)) {
      setCamera({ ...camera, centre: anchor });
    }
  }, [String(focus.surfaces), isClose, lens.seq]);
  function inFrame(event) {
    const box = element.current?.getBoundingClientRect();
    return [event.clientX - (box?.left ?? 0), event.clientY - (box?.top ?? 0)];
  }
  const zoom = (times, about = anchor ?? view.centre) => setCamera(zoomed(camera, view, times, about));
  const point = (place) => place && dispatch({ type: "point", place: place.name });
  function fit() {
    setClose(false);
    setCamera(FIT);
  }
  function placesUnder(event) {
    const stamp2 = (
      /** @type {SVGElement} */
      event.target.dataset.surface
    );
    if (stamp2)
      return lens.places.filter((place) => place.kind === "surface" && String(place.surfaces) === stamp2);
    return holds(view.frame, inFrame(event)) ? placesAt(regions, view.toSheet(inFrame(event)), SLACK / view.scale) : [];
  }
  function onPointerMove(event) {
    const [at, held] = [inFrame(event), event.buttons === 1 && press.current];
    if (!held || !(held.isDrag || distance(held.at, at) > DRAG)) return setPointed(placesUnder(event)[0]);
    setCamera(panned(camera, view, [at[0] - held.at[0], at[1] - held.at[1]]));
    press.current = { at, isDrag: true };
  }
  function onClick(event) {
    if (press.current?.isDrag || event.detail > 1 || /** @type {Element} */
    event.target.closest(".dvr-pin"))
      return;
    const under = placesUnder(event);
    if (under.length) dispatch({ type: "point", place: under[0].name, also: under.map((each) => each.name) });
  }
  function onKeyDown(event) {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const times = { "+": STEP, "=": STEP, "-": 1 / STEP }[event.key];
    if (event.ctrlKey || event.metaKey || !(way || times || event.key === "0")) return;
    event.preventDefault();
    if (times) return zoom(times);
    if (!way) return fit();
    if (event.shiftKey) return setCamera(panned(camera, view, [-40 * way[0], -40 * way[1]]));
    const steps = lens.places.filter((place) => place.kind === "surface" === Boolean(way[1]));
    const at = steps.findIndex((place) => state.panel === "place" && place.name === state.place);
    const next = steps.at(at < 0 ? 0 : (at + way[0] + way[1]) % steps.length);
    const centre = next && anchorOf(panel, next.surfaces, 0.5);
    if (centre && !holds(view.frame, view.toFrame(centre))) setCamera({ ...camera, centre });
    point(next);
  }
  const [[left, top], [right, bottom]] = [
    view.toFrame([panel.room[0], panel.room[1]]),
    view.toFrame([panel.room[0] + panel.room[2], panel.room[1] + panel.room[3]])
  ];
  const [x3, y3, zero] = [Math.max(left, 0), Math.max(top, band), view.toFrame([0, 0])];
  const shade = regions.find((region) => region.place === pointed);
  const ghost = ghostOf(state);
  const facts = pointed?.facts.slice(0, 2).map(({ label, value }) => `${label.toLowerCase()} ${value}`);
  return /* @__PURE__ */ a3("div", { class: "dvr-picture", children: [
    /* @__PURE__ */ a3(
      "div",
      {
        ref: element,
        class: `dvr-frame${pointed ? " dvr-pointing" : ""}`,
        tabIndex: 0,
        role: "group",
        "aria-label": "The layout. Arrow keys step through its spaces and surfaces.",
        onPointerDown: (event) => press.current = { at: inFrame(event), isDrag: false },
        onPointerMove,
        onPointerLeave: () => setPointed(void 0),
        onClick,
        onDblClick: (event) => zoom(2, view.toSheet(inFrame(event))),
        onKeyDown,
        onWheel: (event) => {
          if (!(event.ctrlKey || event.metaKey || state.isFull)) return;
          event.preventDefault();
          zoom(
            Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 30) / 100),
            view.toSheet(inFrame(event))
          );
        },
        children: [
          state.picture ? /* @__PURE__ */ a3(
            "div",
            {
              class: "dvr-window",
              style: {
                left: `${x3}px`,
                top: `${y3}px`,
                width: `${Math.min(right, width) - x3}px`,
                height: `${Math.min(bottom, height - band) - y3}px`
              },
              children: /* @__PURE__ */ a3(
                "img",
                {
                  src: state.picture,
                  alt: `The saved layout of ${lens.design}`,
                  draggable: false,
                  style: { transform: `translate(${zero[0] - x3}px, ${zero[1] - y3}px) scale(${view.scale})` },
                  onLoad: ({ currentTarget: image }) => setNatural([image.naturalWidth, image.naturalHeight])
                }
              )
            }
          ) : /* @__PURE__ */ a3("p", { class: "dvr-unpictured", children: "This candidate was saved with no picture." }),
          /* @__PURE__ */ a3("svg", { class: "dvr-marks", "aria-hidden": "true", children: shade && /* @__PURE__ */ a3("path", { class: "dvr-shade", d: pathOf(shade.points, view) }) }),
          A2(() => width > 0 && /* @__PURE__ */ a3(Marks, { panel, view }), [panel, view])
        ]
      }
    ),
    /* @__PURE__ */ a3("div", { class: "dvr-tools", children: [
      /* @__PURE__ */ a3("span", { class: "dvr-pointed", children: pointed ? `${pointed.name}: ${facts?.join(", ")}` : ghost ? `Dashed: ${ghost.name}` : camera.panel ? `${panel.title}; Fit shows all` : panel.stamps.length ? "Click glass, air or a number to measure it" : "" }),
      lens.cautions.length > 0 && /* @__PURE__ */ a3(Opener, { panel: "about", kind: "link", children: count(lens.cautions.length, "note") }),
      /* @__PURE__ */ a3(
        Button,
        {
          kind: "link",
          onPress: () => point(lens.places.find((place) => place.name === state.place) ?? lens.places[0]),
          children: "Raise a finding"
        }
      ),
      lens.panels.length > 0 && /* @__PURE__ */ a3(Button, { "aria-pressed": isClose, onPress: () => isClose ? fit() : setClose(true), children: "Close up" }),
      /* @__PURE__ */ a3("button", { type: "button", class: "dvr-button", "aria-label": "Zoom out", onClick: () => zoom(1 / STEP), children: "\u2212" }),
      /* @__PURE__ */ a3("button", { type: "button", class: "dvr-button", "aria-label": "Zoom in", onClick: () => zoom(STEP), children: "+" }),
      /* @__PURE__ */ a3(Button, { onPress: fit, children: "Fit" })
    ] })
  ] });
}

// js/lines.jsx
var SHORT = 18;
var Cell = ({ text, title, children }) => /* @__PURE__ */ a3("td", { class: text.length > SHORT ? "dvr-long" : "", title, children: children ?? text });
var textsOf = ({ letter, where, seen, gauges, route, levers }) => [
  letter,
  where,
  seen,
  gauges[0]?.short ?? "no number",
  route,
  levers[0]?.action.replace(" the ", " ") ?? "none"
];
function Line({ row, answer, isChosen, isNear, hasDraft }) {
  const [[gauge], [lever], [letter, where, seen, measured, route, action]] = [
    row.gauges,
    row.levers,
    textsOf(row)
  ];
  const judgment = answer ? `${answer.decision}${hasDraft ? ", with a draft" : ""}: ${answer.reason}` : hasDraft ? "Open, with a draft" : "Open";
  const button = /* @__PURE__ */ a3("button", { type: "button", tabIndex: -1, "aria-current": isChosen || void 0, title: where, children: where });
  if (!isNear) {
    return /* @__PURE__ */ a3("tr", { class: "dvr-row dvr-far", "data-id": row.id, children: /* @__PURE__ */ a3("td", { colSpan: 7, class: answer ? "" : "dvr-open", children: [...textsOf(row), judgment].join(" ") }) });
  }
  return /* @__PURE__ */ a3("tr", { class: `dvr-row${isChosen ? " dvr-chosen" : ""}`, "data-id": row.id, children: [
    /* @__PURE__ */ a3("td", { children: /* @__PURE__ */ a3(Letter, { letter, tone: row.tone, answer }) }),
    /* @__PURE__ */ a3(Cell, { text: where, children: button }),
    /* @__PURE__ */ a3(Cell, { text: seen }),
    /* @__PURE__ */ a3(Cell, { text: measured, title: gauge?.short, children: [
      gauge && /* @__PURE__ */ a3(Meter, { reading: gauge.reading, tone: row.tone }),
      measured
    ] }),
    /* @__PURE__ */ a3(Cell, { text: route, title: `${row.status}. ${row.opinion}.` }),
    /* @__PURE__ */ a3(Cell, { text: action, title: lever && `${lever.action} (${lever.operand})` }),
    /* @__PURE__ */ a3("td", { class: `${answer ? "" : "dvr-open"}${answer || hasDraft ? " dvr-long" : ""}`, title: judgment, children: judgment })
  ] });
}
function Widths({ rows }) {
  const [letter, ...texts] = rows.map(textsOf).reduce((longest, own) => own.map((text, at) => text.length > longest[at].length ? text : longest[at]));
  return /* @__PURE__ */ a3("tr", { class: "dvr-widths", children: [
    /* @__PURE__ */ a3("td", { children: /* @__PURE__ */ a3("span", { class: "dvr-letter", children: "W".repeat(letter.length) }) }),
    texts.map((text, at) => /* @__PURE__ */ a3(Cell, { text, children: [
      at === 2 && /* @__PURE__ */ a3("span", { class: "dvr-meter" }),
      text
    ] })),
    /* @__PURE__ */ a3("td", {})
  ] });
}
function lineMaker() {
  const drawn = /* @__PURE__ */ new WeakMap();
  return (props) => {
    const { row, answer, isChosen, isNear, hasDraft } = props;
    const looks = `${isChosen} ${isNear} ${hasDraft} ${answer?.decision} ${answer?.reason}`;
    if (drawn.get(row)?.looks !== looks) drawn.set(row, { looks, line: /* @__PURE__ */ a3(Line, { ...props }, row.id) });
    return drawn.get(row)?.line;
  };
}

// js/table.jsx
var HEADS = ["", "Where", "Seen", "Measured", "Route", "Lever", "Judgment"];
var [LINE_PX, PAGE2] = [25, 6];
var SKIMMING_MS = 90;
function useChoosing() {
  const { dispatch } = useApp();
  const timer = _2(0);
  return (finding) => {
    const isSkimming = timer.current > 0;
    dispatch({ type: "choose", finding, isSkimming });
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = 0;
      if (isSkimming) dispatch({ type: "set", changes: { isSkimming: false } });
    }, SKIMMING_MS);
  };
}
function useAtFrame(box, work, after) {
  d2(() => {
    const frame = requestAnimationFrame(() => box.current && work(box.current));
    return () => cancelAnimationFrame(frame);
  }, after);
}
function moveTabStop(list, finding) {
  list.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  list.querySelector(`[data-id="${finding}"] button`)?.setAttribute("tabindex", "0");
}
function revealChosen(list) {
  const line = list.querySelector(".dvr-chosen");
  if (!(line instanceof HTMLElement)) return;
  if (list.contains(document.activeElement)) line.querySelector("button")?.focus({ preventScroll: true });
  const [top, height] = [line.offsetTop, line.offsetHeight];
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + height - list.clientHeight), top - height);
}
function Table() {
  const { state, dispatch } = useApp();
  const choose = useChoosing();
  const { rows, answers, record } = state.shown;
  const box = _2(
    /** @type {HTMLDivElement | null} */
    null
  );
  const lineOf = A2(lineMaker, []);
  const [page, setPage] = s2(0);
  const [first, last] = [(page - 2) * PAGE2, (page + 2) * PAGE2 + innerHeight / 3 / LINE_PX];
  const widths = A2(() => rows.length > 2 * PAGE2 && /* @__PURE__ */ a3(Widths, { rows }), [rows]);
  useAtFrame(box, revealChosen, [state.finding]);
  useAtFrame(box, (list) => moveTabStop(list, state.finding), [state.finding, rows]);
  function onKeyDown(event) {
    const row = rowOf(state.shown, state.finding);
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const at = rows.indexOf(row);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key];
    const decision = decisionsFor(row).find((each) => each.key === event.key);
    if (to === void 0 && !decision) return;
    event.preventDefault();
    if (!decision) return choose((rows[to ?? at] ?? row).id);
    dispatch({ type: "choose", finding: row.id });
    dispatch({ type: "type", form: `judge ${row.id}`, fields: { decision: decision.value } });
    queueMicrotask(
      () => box.current?.parentElement?.querySelector("textarea")?.focus({ preventScroll: true })
    );
  }
  function onClick(event) {
    const line = (
      /** @type {Element} */
      event.target.closest(".dvr-row")
    );
    if (!(line instanceof HTMLElement) || !line.dataset.id) return;
    (line.querySelector("button") ?? box.current?.querySelector("button"))?.focus({ preventScroll: true });
    choose(line.dataset.id);
  }
  if (!rows.length) {
    const { review } = record;
    const said = state.panel === "review" ? "No findings." : review?.reason;
    const outdated = "No findings, but the places marked ! are under a floor. Review again to raise them.";
    return /* @__PURE__ */ a3("div", { class: "dvr-table dvr-empty", children: review ? record.unraised.length ? outdated : said : "No findings: this lens has not been reviewed yet." });
  }
  const isOnShow = ["finding", "trial"].includes(state.panel);
  return /* @__PURE__ */ a3(
    "div",
    {
      class: "dvr-table",
      ref: box,
      onKeyDown,
      onClick,
      onScroll: (event) => setPage(Math.floor(event.currentTarget.scrollTop / LINE_PX / PAGE2)),
      children: /* @__PURE__ */ a3("table", { "aria-label": "Findings", children: [
        /* @__PURE__ */ a3("thead", { children: /* @__PURE__ */ a3("tr", { children: HEADS.map((head) => head ? /* @__PURE__ */ a3("th", { children: head }) : /* @__PURE__ */ a3("td", {})) }) }),
        /* @__PURE__ */ a3("tbody", { children: rows.map(
          (row, at) => lineOf({
            row,
            answer: answers[row.id],
            isChosen: isOnShow && row.id === state.finding,
            isNear: at >= first && at <= last || row.id === state.finding,
            hasDraft: Boolean(state.forms[`judge ${row.id}`]?.reason || earlierDraft(state, row))
          })
        ) }),
        /* @__PURE__ */ a3("tfoot", { children: widths })
      ] })
    }
  );
}

// js/app.jsx
var PANELS = {
  finding: FindingPanel,
  place: PlacePanel,
  trial: TrialPanel,
  review: ReviewPanel,
  shop: ShopPanel,
  targets: TargetsPanel,
  locks: LocksPanel,
  waivers: WaiversPanel,
  revisions: RevisionsPanel,
  compare: ComparePanel,
  promote: PromotePanel,
  about: AboutPanel,
  more: MorePanel
};
function useFollowing() {
  const { state, ask } = useApp();
  const { lens, record } = state.shown;
  const seen = _2(record.head_revision);
  const isFree = !isEngaged(state);
  y2(() => {
    if (seen.current === record.head_revision) return;
    const isBehind = lens.revision !== record.head_revision;
    if (isBehind && state.follows && !isFree) return;
    seen.current = record.head_revision;
    if (isBehind && state.follows) ask("notice", { action: "show", other: record.head_seq });
  }, [record.head_revision, lens.revision, state.follows, isFree]);
}
function Screen() {
  const { state, dispatch } = useApp();
  const root = _2(
    /** @type {HTMLDivElement | null} */
    null
  );
  const hadFocus = _2(false);
  const Side = PANELS[state.panel];
  useFollowing();
  d2(() => {
    if (state.isFull) root.current?.showPopover();
  }, [state.isFull]);
  hadFocus.current = Boolean(root.current?.contains(document.activeElement));
  d2(() => {
    if (!hadFocus.current || root.current?.contains(document.activeElement)) return;
    const row = state.panel === "finding" && root.current?.querySelector(".dvr-chosen button");
    (row || root.current?.querySelector(".dvr-side"))?.focus({
      preventScroll: true
    });
  });
  function onKeyDown(event) {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    const isAtHome = ["finding", "trial"].includes(state.panel) || !state.finding;
    dispatch(isAtHome && state.isFull ? { type: "set", changes: { isFull: false } } : { type: "close" });
  }
  return /* @__PURE__ */ a3(
    "div",
    {
      ref: root,
      class: `dvr${state.kernel === "dead" ? " dvr-dead" : ""}`,
      popover: state.isFull ? "manual" : void 0,
      tabIndex: -1,
      onKeyDown,
      children: [
        /* @__PURE__ */ a3(Header, {}),
        /* @__PURE__ */ a3(Notices, {}),
        /* @__PURE__ */ a3("div", { class: "dvr-body", children: [
          /* @__PURE__ */ a3(Picture, {}),
          /* @__PURE__ */ a3(Table, {}),
          /* @__PURE__ */ a3("div", { class: "dvr-side", tabIndex: -1, children: /* @__PURE__ */ a3(Side, {}) })
        ] })
      ]
    }
  );
}

// js/kernel.js
var PARTS = (
  /** @type {const} */
  ["lens", "rows", "answers", "record", "trial", "activity"]
);
var PATIENCE_MS = 1200;
var LOST = {
  refusal: {
    token: "dead",
    message: "The kernel stopped before it answered. Your text is kept; resume, and see what is on record.",
    detail: null
  },
  result: null,
  files: []
};
function connect(model) {
  const waiting = /* @__PURE__ */ new Map();
  const overdue = /* @__PURE__ */ new Set();
  let dispatch = () => {
  };
  let [isDead, bytes, picture] = [
    false,
    /** @type {DataView<ArrayBuffer> | null} */
    null,
    ""
  ];
  function read() {
    if (bytes !== (bytes = model.get("_picture"))) {
      URL.revokeObjectURL(picture);
      picture = bytes?.byteLength ? URL.createObjectURL(new Blob([bytes], { type: "image/png" })) : "";
    }
    const shown = Object.fromEntries(PARTS.map((part) => [part, model.get(`_${part}`)]));
    return { shown: (
      /** @type {Shown} */
      /** @type {unknown} */
      shown
    ), picture };
  }
  const tell = () => dispatch({ type: "set", changes: { kernel: isDead ? "dead" : overdue.size ? "slow" : "live" } });
  function die() {
    isDead = true;
    for (const answer of waiting.values()) answer(LOST);
    tell();
  }
  async function send(request, seq) {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const timer = setTimeout(() => overdue.add(id) && tell(), PATIENCE_MS);
    const reply = await new Promise((resolve) => {
      if (isDead) return resolve(LOST);
      waiting.set(id, resolve);
      try {
        model.send({ id, seq, request });
      } catch {
        die();
      }
    });
    clearTimeout(timer);
    waiting.delete(id);
    if (overdue.delete(id)) tell();
    return reply;
  }
  const listeners = [
    // This is heard once for a message, however many traits it changes.
    ["change", () => dispatch({ type: "shown", ...read() })],
    ["msg:custom", (reply, files) => waiting.get(reply.id)?.({ ...reply, files })],
    // The first comes with a restart, and the second when the widget or its kernel is closed.
    ["comm_live_update", die],
    ["comm:close", die]
  ];
  return {
    read,
    send,
    die,
    /** @param {(event: Event) => void} to */
    start(to) {
      dispatch = to;
      for (const [name, listener] of listeners) model.on(name, listener);
      send({ action: "opened" }, 0);
    },
    stop() {
      dispatch = () => {
      };
      send({ action: "closed" }, 0);
      for (const [name, listener] of listeners) model.off(name, listener);
      URL.revokeObjectURL(picture);
    }
  };
}

// js/widget.jsx
function markLive(el) {
  let output = null;
  const timer = setInterval(() => {
    output = el.closest(".jp-OutputArea-child");
    output?.classList.add("dvr-live");
    if (output || el.isConnected) clearInterval(timer);
  }, 20);
  return () => {
    clearInterval(timer);
    output?.classList.remove("dvr-live");
  };
}
function keepKeys(el) {
  el.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) event.stopPropagation();
  });
}
function render({ model, el }) {
  const unmark = markLive(el);
  keepKeys(el);
  const kernel = connect(model);
  const { shown, picture } = kernel.read();
  const dispatch = createStore(
    initial(shown, picture, recall(shown.lens.key)),
    kernel.send,
    (app) => J(
      /* @__PURE__ */ a3(AppContext.Provider, { value: app, children: /* @__PURE__ */ a3(Screen, {}) }),
      el
    )
  );
  kernel.start(dispatch);
  el.addEventListener("dvr-kernel-gone", kernel.die);
  return () => {
    kernel.stop();
    unmark();
    J(null, el);
  };
}
var widget_default = { render };
export {
  widget_default as default
};
