/* The channels, pumps and exchanger of the sarcolemma. Each function gives its gates' rates. */

typedef struct {
    real Na[2], Ca[2], K, Cl;                          /* by the ion carried */
    real L_type_Ca, Ca_pump, exchanger, Ca_background; /* by route, over both spaces */
} Currents;

/* The open fraction of the fast sodium channels. */
EQUATION real fast_sodium_gates(const Cell *y, Cell *rate)
{
    const real V = y->V;
    const real alpha_m = 3.2 * linoid(0.1 * (V + 47.13)), beta_m = 0.08 * exp(-V / 11);
    real alpha_h, beta_h, alpha_j, beta_j;

    if (V < -40) {
        alpha_h = 0.135 * exp(-(V + 80) / 6.8);
        beta_h = 3.56 * exp(0.079 * V) + 3.1e5 * exp(0.35 * V);
        alpha_j = -(127140 * exp(0.2444 * V) + 3.474e-5 * exp(-0.04391 * V)) * (V + 37.78) *
                  boltzmann(V, -79.23, -1 / 0.311);
        beta_j = 0.1212 * exp(-0.01052 * V) * boltzmann(V, -40.14, 1 / 0.1378);
    } else {
        alpha_h = 0;
        beta_h = boltzmann(V, -10.66, 11.1) / 0.13;
        alpha_j = 0;
        beta_j = 0.3 * exp(-2.535e-7 * V) * boltzmann(V, -32, 10);
    }
    rate->m = alpha_m * (1 - y->m) - beta_m * y->m;
    rate->h = alpha_h * (1 - y->h) - beta_h * y->h;
    rate->j = alpha_j * (1 - y->j) - beta_j * y->j;
    return CUBE(y->m) * y->h * y->j;
}

/* The open fraction of the L-type channels, before their inactivation by calcium. */
EQUATION real l_type_gates(const Cell *y, Cell *rate)
{
    const real V = y->V;
    const real aL_steady = boltzmann(V, -14.5, 6);
    const real f_steady = boltzmann(V, -35.06, -3.6) + 0.6 * boltzmann(V, 50, 20);

    rate->aL = (aL_steady - y->aL) * 0.21 * linoid((V + 14.5) / 6) / aL_steady;
    rate->f = (f_steady - y->f) * (0.0197 * exp(-SQUARE(0.0337 * (V + 14.5))) + 0.02);
    return y->aL * y->f;
}

/* IKr, the rapid delayed rectifier. */
EQUATION real rapid_rectifier(const Cell *y, real EK, Cell *rate)
{
    const real V = y->V;

    rate->xr = (boltzmann(V, -50, 7.5) - y->xr) * (0.00138 / 0.123 * linoid(0.123 * (V + 7)) +
                                                   0.00061 / 0.145 * linoid(-0.145 * (V + 10)));
    return 0.03 * y->xr * boltzmann(V, -33, -22.4) * (V - EK);
}

EQUATION real slow_rectifier_conductance(real Ca)
{
    const constant ln_10 = 2.302585092994046;

    return 0.07 * 0.057 + 0.07 * 0.19 * boltzmann(log(Ca), -4.2 * ln_10, 0.6 * ln_10);
}

/* IKs, the slow delayed rectifier, which lets a little sodium through. */
EQUATION real slow_rectifier(const Cell *y, Cell *rate)
{
    const real V = y->V;
    const real EKs = nernst(1, y->Ki + 0.01833 * y->Na[CYTOSOL], K_OUT + 0.01833 * NA_OUT);
    const real conductance = SHARE(DYAD) * slow_rectifier_conductance(y->Ca[DYAD]) +
                             SHARE(SUB) * slow_rectifier_conductance(y->Ca[SUB]);

    rate->xs = (boltzmann(V, 1.5, 16.7) - y->xs) * (7.19e-5 / 0.148 * linoid(0.148 * (V + 30)) +
                                                    1.31e-4 / 0.0687 * linoid(-0.0687 * (V + 30)));
    return conductance * SQUARE(y->xs) * (V - EKs);
}

/* Ito, the transient outward current, with its slow and fast parts. */
EQUATION real transient_outward(const Cell *y, real EK, Cell *rate)
{
    const real V = y->V;
    const real a_steady = boltzmann(V, -3, 15), b_steady = boltzmann(V, -33.5, -10);
    const real recovery = boltzmann(V, -60, -10);

    rate->aS = (a_steady - y->aS) / (9 * (1 - a_steady) + 0.5);
    rate->bS = (b_steady - y->bS) / (3000 * recovery + 30);
    rate->rS = (b_steady - y->rS) / (2800 * recovery + 220);
    rate->aF = (a_steady - y->aF) / (3.5 * exp(-SQUARE(V / 30)) + 1.5);
    rate->bF = (b_steady - y->bF) / (20 * b_steady + 20);
    return (0.06 * y->aS * (y->bS + 0.5 * y->rS) + 0.02 * y->aF * y->bF) * (V - EK);
}

/* IK1, the inward rectifier, at a driving force of V - EK. */
EQUATION real inward_rectifier(real drive)
{
    const real alpha = 1.02 * boltzmann(drive, 59.215, -1 / 0.2385);
    const real beta = (0.49124 * exp(0.08032 * (drive + 5.476)) + exp(0.06175 * (drive - 594.31))) *
                      boltzmann(drive, -4.753, 1 / 0.5143);

    return 0.9 * alpha / (alpha + beta) * drive;
}

/* IKp, the plateau current. */
EQUATION real plateau_potassium(real V, real EK)
{
    return 0.001 * boltzmann(V, 7.488 * 5.98, 5.98) * (V - EK);
}

/* The calcium-activated and the background chloride currents. */
EQUATION real chloride(const Cell *y)
{
    const constant ECl = -2.302585092994046 * RT_OVER_F; /* ln(15 mM / 150 mM) RT/F */
    const real activated =
        SHARE(DYAD) * saturation(y->Ca[DYAD], 0.1) + SHARE(SUB) * saturation(y->Ca[SUB], 0.1);

    return (0.109625 * activated + 0.009) * (y->V - ECl);
}

/* INaK: three sodium ions out for two potassium ions in. */
EQUATION real sodium_pump(real V, real Na)
{
    const constant sigma = 1.0009103049457284; /* (exp(NA_OUT / 67.3) - 1) / 7 */
    const real u = V / RT_OVER_F;
    const real by_voltage = 1 / (1 + 0.1245 * exp(-0.1 * u) + 0.0365 * sigma / exp(u));

    return 1.90719 * K_OUT / (K_OUT + 1.5) * by_voltage *
           saturation(SQUARE(SQUARE(Na)), SQUARE(SQUARE(11.0)));
}

/* INCX: three sodium ions for one calcium ion. */
EQUATION real exchanger(real V, real Na, real Ca)
{
    const real u = V / RT_OVER_F;
    const real calcium_in = exp(0.35 * u) * CUBE(Na) * CA_OUT;
    const real calcium_out = exp(-0.65 * u) * CUBE(NA_OUT) * Ca;
    const real occupancy = 0.00359 * CUBE(NA_OUT) * (1 + CUBE(Na) / CUBE(12.29)) +
                           CUBE(12.29) * CA_OUT * (1 + Ca / 0.00359) +
                           (CUBE(87.5) + CUBE(NA_OUT)) * Ca + (1.3 + CA_OUT) * CUBE(Na);

    return 9 * saturation(CUBE(Ca), CUBE(0.256e-3)) * (calcium_in - calcium_out) /
           (occupancy * (1 + 0.27 * exp(-0.65 * u)));
}

/* Adds what flows into one space to `I`. gNa and open_L hold the voltage gates. */
EQUATION void local_currents(const Cell *y, int c, real gNa, real open_L, Currents *I, Cell *rate)
{
    const real V = y->V, Na = y->Na[c], Ca = y->Ca[c];
    const real open = 0.45 * L_TYPE_SHARE(c) * open_L * (1 - y->q[c]);
    const real ILCa = 5.4e-4 * 0.341 * open * ghk(2, V, Ca, CA_OUT);
    const real ILNa = 1.5e-8 * 0.75 * open * ghk(1, V, Na, NA_OUT);
    const real ILK = 2.7e-7 * 0.75 * open * ghk(1, V, y->Ki, K_OUT);
    const real INa = SHARE(c) * (gNa + 0.297e-3) * (V - nernst(1, Na, NA_OUT)); /* + background */
    const real INaK = SHARE(c) * sodium_pump(V, Na);
    const real INCX = SHARE(c) * exchanger(V, Na, Ca);
    const real IpCa = SHARE(c) * 0.0673 * hill(Ca, 0.5e-3, 1.6);
    const real ICab = SHARE(c) * 2.513e-4 * (V - nernst(2, Ca, CA_OUT));

    rate->q[c] = binding(1.7, Ca, 1 - y->q[c], 0.0119, y->q[c]);
    I->Na[c] = INa + ILNa + 3 * (INCX + INaK);
    I->Ca[c] = ILCa + ICab + IpCa - 2 * INCX;
    I->K = I->K + ILK - 2 * INaK;
    I->L_type_Ca = I->L_type_Ca + ILCa;
    I->Ca_pump = I->Ca_pump + IpCa;
    I->exchanger = I->exchanger + INCX;
    I->Ca_background = I->Ca_background + ICab;
}

EQUATION Currents membrane_currents(const Cell *y, const real g[CONDUCTANCES], Cell *rate)
{
    const real EK = nernst(1, y->Ki, K_OUT);
    const real gNa = 16 * fast_sodium_gates(y, rate);
    const real open_L = g[G_CA_L] * l_type_gates(y, rate);
    Currents I;

    I.K = g[G_KR] * rapid_rectifier(y, EK, rate) + g[G_KS] * slow_rectifier(y, rate) +
          g[G_TO] * transient_outward(y, EK, rate) + inward_rectifier(y->V - EK) +
          plateau_potassium(y->V, EK);
    I.Cl = chloride(y);
    I.L_type_Ca = I.Ca_pump = I.exchanger = I.Ca_background = 0;
    local_currents(y, DYAD, gNa, open_L, &I, rate);
    local_currents(y, SUB, gNa, open_L, &I, rate);
    return I;
}
